import { sha256 } from '../../base/crypto.ts';
import { linkCodeIn, SEAT_ID } from '../../base/ids.ts';
import { UsageError } from '../failure.ts';
import { keyFrom, lowerCase, originIn, serverUrl } from '../options.ts';
import type { ListenOptions } from './command.ts';

/** What to listen to: a meeting to join, as a guest unless there is a key, a seat that is already taken, or a key's inbox. */
export type Target = { url: string /** What a state file and a run's lock know it by. */; id: string } & (
  | { link: string; key?: string; seat?: undefined }
  | { seat?: string; key: string; link?: undefined }
);

const HOST_WITHOUT_SCHEME = /[\w.-]+(:\d+)?(?=\/m\/)/i;

export function targetOf(argument: string | undefined, options: ListenOptions): Target {
  const typed = argument ?? options.seat ?? '';
  const key = (): string => keyFrom(options.key, 'EARSHOT_AGENT_KEY', "the seat's agent key or token");
  if (argument && options.seat) throw new UsageError('Give a link or a seat, not both.');
  const seat = lowerCase(typed);
  if (SEAT_ID.test(seat)) return { url: serverUrl(options.url), id: seat, seat, key: key() };
  // An empty argument is a shell variable that was not set, and never a wish to hear every meeting.
  if (argument === undefined && options.seat === undefined && (options.key ?? process.env.EARSHOT_AGENT_KEY))
    return { url: serverUrl(options.url), id: `the inbox of ${sha256(key()).slice(0, 16)}`, key: key() };

  const code = linkCodeIn(typed);
  if (!code)
    throw new UsageError("Give a meeting's whole link, a seat's id (seat_…) and its key, or only an agent key.");
  const url = serverUrl(options.url ?? originIn(typed) ?? HOST_WITHOUT_SCHEME.exec(typed)?.[0]);
  // A link may lead to anyone's server, so a key goes there only when it is given on purpose.
  const link = `${url}/m/${code}`;
  return { url, id: link, link, key: options.key && key() };
}
