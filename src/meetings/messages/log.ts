import type { Connection } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';
import { Refused } from '../refusals.ts';
import type { Scripts } from '../scripts.ts';
import type { MessagePage } from '../types.ts';
import { type Entry, type MessageEntry, parseStored, toMessage } from './entries.ts';

/** The first entries after `from`, in a log that ends at `head`. */
interface Stretch {
  from: number;
  head: number;
  entries: Entry[];
}

export const parseEntries = (rows: string[]): Entry[] => rows.map((row) => parseStored(row));

/** Reads a meeting's log. Only `read` with a manager checks access: every other caller has checked a seat. */
export class MeetingLog {
  constructor(
    private readonly redis: Connection,
    private readonly scripts: Scripts,
  ) {}

  async read(meetingId: string, after: number, manager?: string): Promise<Stretch> {
    const { result, rows } = await this.scripts.onMeeting<{ head: number }>('read-page', meetingId, { after, manager });
    return { from: after, head: result.head, entries: parseEntries(rows) };
  }

  /** The entries with `after < seq <= through`. */
  async range(meetingId: string, after: number, through: number): Promise<Entry[]> {
    if (through <= after) return [];
    return parseEntries(await this.redis.lrange(keys.inMeeting(meetingId, 'log'), after, through - 1));
  }

  /** Reads on from a stretch until it has `chars` of messages, always one at least, or is at the head. */
  async collect(meetingId: string, first: Stretch, chars: number, exceptFrom?: string): Promise<MessagePage> {
    const kept: MessageEntry[] = [];
    let { entries, from: after } = first;
    let room = chars;
    const page = (hasMore: boolean): MessagePage => ({ messages: kept.map(toMessage), after, hasMore });
    while (after < first.head) {
      if (entries.length === 0) entries = (await this.read(meetingId, after)).entries;
      // The store has been put back to an earlier state.
      if (entries.length === 0) throw new Refused('beyond_log');
      for (const entry of entries) {
        if (entry.seq > first.head) break;
        if (entry.type === 'message' && !(exceptFrom && entry.seat === exceptFrom)) {
          room -= entry.size;
          if (room < 0 && kept.length > 0) return page(true);
          kept.push(entry);
        }
        after = entry.seq;
      }
      entries = [];
    }
    return page(false);
  }

  /** The first position from `after` on that has nothing older than `time` ahead of it. */
  async seek(meetingId: string, after: number, time: number): Promise<number> {
    let low = after;
    let high = await this.redis.llen(keys.inMeeting(meetingId, 'log'));
    // The first probe is the usual answer: nothing is too old.
    for (let probe = low; low < high; probe = (low + high) >>> 1) {
      const [entry] = await this.range(meetingId, probe, probe + 1);
      if (entry && entry.at < time) low = probe + 1;
      else high = probe;
    }
    return low;
  }
}
