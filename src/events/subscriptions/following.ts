import { meetingOf, randomId, SEAT_ID } from '../../base/ids.ts';
import type { MeetingContext } from '../../meetings/context.ts';
import { type EndReason, type Interest, isEventFor, positionOf } from '../../meetings/listening/event-types.ts';
import { concernsSeat, type Entry, type Hint } from '../../meetings/messages/entries.ts';
import { parseEntries } from '../../meetings/messages/log.ts';
import { ignoring, Refused } from '../../meetings/refusals.ts';
import type { Reply } from '../../meetings/scripts.ts';
import type { Agent } from '../../meetings/types.ts';
import type { Snapshot } from '../../meetings/waiting/views.ts';
import type { Release, Watch } from '../log/wakeups.ts';

export interface Replay {
  cursor?: string | null;
  maxAgeMs?: number | null;
}

interface Start {
  /** `undefined` means from now. */
  position: number | undefined;
  truncated: boolean;
}

interface Batch {
  entries: Entry[];
  position: number;
  hasMore: boolean;
}

/** Where a stream's events go. Each call resolves when the reader can take more. */
export interface StreamSink {
  open(position: number, truncated: boolean): Promise<void>;
  events(entries: Entry[]): Promise<void>;
  heartbeat(position: number): Promise<void>;
}

export const LONGEST_HEARTBEAT_MS = 30_000;
/** A stream's place on its seat lapses by itself if its process dies. */
const STREAM_LAPSE_MS = 2.5 * LONGEST_HEARTBEAT_MS;
const STREAM_RENEW_MS = 1.6 * LONGEST_HEARTBEAT_MS;

/** Events that the listener fetches: polls and streams. */
export class Following {
  constructor(private readonly context: MeetingContext) {}

  async start(seat: string, { cursor, maxAgeMs }: Replay): Promise<Start> {
    if (!SEAT_ID.test(seat)) throw new Refused('no_seat');
    const given = positionOf(cursor, meetingOf(seat));
    if (given === undefined || typeof maxAgeMs !== 'number') return { position: given, truncated: false };
    const position = await this.context.meetingLog.seek(meetingOf(seat), given, Date.now() - maxAgeMs);
    return { position, truncated: position > given };
  }

  async poll(agent: Agent, interest: Interest, position: number | undefined, maxEvents: number): Promise<Batch> {
    const reply = await this.look(agent, interest, position, { listen: 'poll' });
    assertSeated(reply.result);
    const batch = toBatch(reply, interest, maxEvents);
    if (batch.entries.length === 0 && isDrained(reply.result, batch)) throw new Refused('closed');
    return batch;
  }

  /** Resolves with the reason when the seat can hear no more, and with nothing on release. */
  stream(
    agent: Agent,
    interest: Interest,
    start: Start,
    heartbeatMs: number,
    sink: StreamSink,
    release: Release,
  ): Promise<EndReason | undefined> {
    const { seat } = interest;
    const id = randomId(12);
    const look = (position: number | undefined): Promise<Reply<Snapshot>> => {
      const now = Date.now();
      return this.look(agent, interest, position, {
        stream: { id, lapsesAt: now + STREAM_LAPSE_MS, renewBefore: now + STREAM_RENEW_MS },
      });
    };
    const matters = (hint: Hint): boolean =>
      concernsSeat(hint, seat) ||
      ((hint.type === 'message' || hint.type === 'participant') && isEventFor(hint, interest));

    const follow = async (watch: Watch): Promise<EndReason | undefined> => {
      let reply: Reply<Snapshot> | undefined = await look(start.position);
      assertSeated(reply.result);
      try {
        await sink.open(reply.result.from, start.truncated);
        let heartbeatAt = Date.now() + heartbeatMs;
        while (reply?.result.seatStatus === 'seated') {
          const batch = toBatch(reply, interest, Infinity);
          if (batch.entries.length > 0 || Date.now() >= heartbeatAt) {
            await (batch.entries.length > 0 ? sink.events(batch.entries) : sink.heartbeat(batch.position));
            heartbeatAt = Date.now() + heartbeatMs;
          }
          if (isDrained(reply.result, batch)) return 'closed';
          if (!batch.hasMore) await watch.next(heartbeatAt);
          if (release.released) return undefined;
          // While Redis is slow or away, silence would have the client give up a stream that can still resume.
          const beating = setInterval(() => sink.heartbeat(batch.position), heartbeatMs);
          reply = await watch
            .patiently(Date.now() + LONGEST_HEARTBEAT_MS, () => look(batch.position))
            .catch(ignoring('no_seat'))
            .finally(() => clearInterval(beating));
        }
        if (reply) return reply.result.endedBy;
        return await this.context.meetingLog.read(meetingOf(seat), 0).then(
          (): EndReason => 'moved',
          () => 'deleted',
        );
      } finally {
        await this.context.scripts.asOwner('end-stream', agent, seat, { stream: id }).catch(() => {});
      }
    };
    return this.context.metrics.whileListening(
      'stream',
      this.context.wakeups.watching(meetingOf(seat), matters, release, follow),
    );
  }

  private look(
    agent: Agent,
    { seat }: Interest,
    after: number | undefined,
    options: Record<string, unknown>,
  ): Promise<Reply<Snapshot>> {
    return this.context.scripts.asOwner('look', agent, seat, { after, want: 'entries', ...options });
  }
}

function assertSeated({ seatStatus }: Snapshot): void {
  if (seatStatus !== 'seated') throw new Refused(`seat_${seatStatus}`);
}

function isDrained(snapshot: Snapshot, batch: Batch): boolean {
  return snapshot.meetingStatus === 'closed' && !batch.hasMore;
}

function toBatch({ result, rows }: Reply<Snapshot>, interest: Interest, maxEvents: number): Batch {
  const entries: Entry[] = [];
  let position = result.from;
  for (const entry of parseEntries(rows)) {
    if (isEventFor(entry, interest)) {
      if (entries.length === maxEvents) break;
      entries.push(entry);
    }
    position = entry.seq;
  }
  return { entries, position, hasMore: position < (result.head ?? 0) };
}
