import { parseEntries } from '../../events/log/entries.ts';
import type { Logs } from '../../events/log/logs.ts';
import { ignoring } from '../../events/refusals.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import type { Connection } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';
import { Refused } from '../refusals.ts';
import type { MessagePage } from '../types.ts';
import { readOthers } from './commands.ts';
import { type MeetingEntry, type MessageEntry, toMessage } from './entries.ts';

/** The entries with `from < seq <= head`, of which those up to `through` have been read already. */
interface Stretch {
  from: number;
  head: number;
  through: number;
  entries: MeetingEntry[];
}

export const unreadStretch = (from: number, head: number): Stretch => ({ from, head, through: from, entries: [] });

/** Reads a meeting's log. Only `read` with a manager checks access: every other caller has checked a seat. */
export class MeetingLog {
  constructor(
    private readonly redis: Connection,
    private readonly runner: CommandRunner,
    private readonly logs: Logs,
  ) {}

  async read(meetingId: string, after: number, manager?: string): Promise<Stretch> {
    const page = await this.logs.read<MeetingEntry>(meetingId, after, manager).catch(ignoring('no_stream'));
    if (!page) throw new Refused('no_meeting');
    return { from: after, through: after + page.entries.length, ...page };
  }

  /** The entries with `after < seq <= through`. A meeting's log is never trimmed, so an entry's index is its `seq` less one. */
  async range(meetingId: string, after: number, through: number): Promise<MeetingEntry[]> {
    if (through <= after) return [];
    return parseEntries(await this.redis.lrange(keys.inStream(meetingId, 'log'), after, through - 1));
  }

  cursorAt(meetingId: string, position: number): Promise<string> {
    return this.logs.cursorAt(meetingId, position);
  }

  /** Reads on through a stretch until it has `chars` of messages, always one at least, or is at its head. */
  collect(meetingId: string, stretch: Stretch, chars: number): Promise<MessagePage> {
    return this.collectAs(meetingId, stretch, chars, undefined, (entry) => [toMessage(entry), entry.size]);
  }

  /** The same, without the messages of the seat `exceptFrom`. `render` gives each its form, and the size of that. */
  async collectAs<Item>(
    meetingId: string,
    stretch: Stretch,
    size: number,
    exceptFrom: string | undefined,
    render: (entry: MessageEntry) => [item: Item, size: number],
  ): Promise<MessagePage<Item>> {
    const kept: Item[] = [];
    let { entries, through, from: after } = stretch;
    let room = size;
    const page = (hasMore: boolean): MessagePage<Item> => ({ messages: kept, after, hasMore });
    for (;;) {
      for (const entry of entries) {
        if (entry.seq > stretch.head) break;
        if (entry.type === 'message') {
          const [item, itemSize] = render(entry);
          room -= itemSize;
          if (room < 0 && kept.length > 0) return page(true);
          kept.push(item);
        }
        after = entry.seq;
      }
      after = Math.max(after, Math.min(through, stretch.head));
      if (after >= stretch.head) return page(false);
      ({ entries, through } = await this.readOn(meetingId, after, stretch.head, exceptFrom));
      // The store has been put back to an earlier state.
      if (through <= after) throw new Refused('beyond_log');
    }
  }

  private async readOn(
    meeting: string,
    after: number,
    last: number,
    exceptFrom?: string,
  ): Promise<Pick<Stretch, 'entries' | 'through'>> {
    if (!exceptFrom) return this.read(meeting, after);
    const { result, rows } = await readOthers(this.runner, { meeting, seat: exceptFrom, after, last });
    return { entries: parseEntries(rows), through: result.through };
  }
}
