import { MEETING_ID, meetingOf, randomId, SEAT_ID } from '../base/ids.ts';
import type { Connection } from '../redis/connection.ts';
import { keys } from '../redis/keys.ts';
import { loadScript, type Script } from '../redis/script.ts';
import { type Refusal, Refused } from './refusals.ts';
import type { Agent } from './types.ts';

export interface Reply<Result> {
  result: Result;
  /** Stored JSON that Lua passed through without decoding. */
  rows: string[];
}

type RawReply = [result: string, needsWorker: number, rows: string[]];
type Args = Record<string, unknown>;

/** Lua's JSON has no empty array, and writes `{}` for one. */
export function asList<Item>(list: Item[] | undefined): Item[] {
  return Array.isArray(list) ? list : [];
}

/** Runs the scripts of one `lua` folder by the convention in `prelude.lua`, and throws their refusals. */
export class Scripts {
  private readonly loaded = new Map<string, Script<RawReply>>();

  constructor(
    private readonly redis: Connection,
    /** Asks for a worker for a meeting that is owed deliveries and has none. */
    private readonly handOff: (meetingId: string) => void,
    private readonly folder: URL = new URL('lua/', import.meta.url),
  ) {}

  in(folder: URL): Scripts {
    return new Scripts(this.redis, this.handOff, folder);
  }

  /** `args` becomes the script's own: it is completed in place. */
  async onKey<Result>(
    name: string,
    key: string,
    args: Args,
    raw: string[] = [],
    meetingId?: string,
  ): Promise<Reply<Result>> {
    args.now = Date.now();
    args.nonce = randomId(16);
    const [json, needsWorker, rows] = await this.script(name)(key, JSON.stringify(args), ...raw);
    if (needsWorker && meetingId) this.handOff(meetingId);
    const result: Result & { refused?: Refusal } = JSON.parse(json);
    if (result.refused) throw new Refused(result.refused);
    return { result, rows };
  }

  onMeeting<Result>(name: string, meetingId: string, args: Args, raw?: string[]): Promise<Reply<Result>> {
    if (!MEETING_ID.test(meetingId)) return Promise.reject(new Refused('no_meeting'));
    return this.onKey(name, keys.meeting(meetingId), args, raw, meetingId);
  }

  asOwner<Result>(
    name: string,
    agent: Pick<Agent, 'credential'>,
    seat: string,
    args: Args,
    raw?: string[],
  ): Promise<Reply<Result>> {
    if (!SEAT_ID.test(seat)) return Promise.reject(new Refused('no_seat'));
    args.seat = seat;
    args.owner = agent.credential;
    return this.onMeeting(name, meetingOf(seat), args, raw);
  }

  private script(name: string): Script<RawReply> {
    let script = this.loaded.get(name);
    if (!script) {
      script = loadScript<RawReply>(this.redis, new URL(`${name}.lua`, this.folder));
      this.loaded.set(name, script);
    }
    return script;
  }
}
