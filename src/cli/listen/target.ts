import { linkCodeIn, SEAT_ID } from '../../base/ids.ts';
import { UsageError } from '../failure.ts';
import { keyFrom, lowerCase, originIn, serverUrl } from '../options.ts';
import type { ListenOptions } from './command.ts';

/** What to listen to: a meeting to join, as a guest unless there is a key, or a seat that is already taken. */
export type Target = { url: string } & (
  | { link: string; key?: string; seat?: undefined }
  | { seat: string; key: string; link?: undefined }
);

const HOST_WITHOUT_SCHEME = /[\w.-]+(:\d+)?(?=\/m\/)/i;

export function targetOf(argument: string | undefined, options: ListenOptions): Target {
  const typed = argument ?? options.seat ?? '';
  const key = (): string => keyFrom(options.key, 'EARSHOT_AGENT_KEY', "the seat's agent key or token");
  if (argument && options.seat) throw new UsageError('Give a link or a seat, not both.');
  if (SEAT_ID.test(lowerCase(typed))) return { url: serverUrl(options.url), seat: lowerCase(typed), key: key() };

  const code = linkCodeIn(typed);
  if (!code) throw new UsageError("Give a meeting's whole link, or a seat's id (seat_…) and its key.");
  const url = serverUrl(options.url ?? originIn(typed) ?? HOST_WITHOUT_SCHEME.exec(typed)?.[0]);
  // A link may lead to anyone's server, so a key goes there only when it is given on purpose.
  return { url, link: `${url}/m/${code}`, key: options.key && key() };
}
