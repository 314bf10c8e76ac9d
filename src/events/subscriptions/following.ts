import { now } from '../../base/clock.ts';
import { randomId } from '../../base/ids.ts';
import type { Metrics } from '../../base/metrics.ts';
import type { CommandRunner, Reply } from '../../redis/commands.ts';
import type { PointerEntry } from '../forwarding/pointers.ts';
import { resolve } from '../forwarding/resolve.ts';
import { concerns, type Entry, type Hint, isEntry, parseEntries } from '../log/entries.ts';
import type { Release, Wakeups, Watch } from '../log/wakeups.ts';
import { ignoring } from '../refusals.ts';
import type { Interest, StreamKinds } from '../stream-kinds.ts';
import { type Cursor, eventJson, toCursor } from '../wire.ts';
import { endPush, type Page, poll, readPush, type Start } from './commands.ts';
import { explainedBy, type StartRequest, startOf } from './requests.ts';

interface Batch {
  /** Each as JSON. */
  events: string[];
  /** The place after them. A type with no cursors has none. */
  end?: Cursor;
  hasMore: boolean;
  /** When more may be due with no new entry. */
  nextAt: number;
}

interface Polled {
  /** Each as JSON. */
  events: string[];
  cursor: string | null;
  truncated: boolean;
  hasMore: boolean;
}

/** Where pushed events go. Each call resolves when the reader can take more. */
export interface PushSink {
  /** Called first, and again after a gap. */
  active(cursor: string | null, truncated: boolean): Promise<void>;
  /** Each as JSON. */
  events(events: string[]): Promise<void>;
  heartbeat(cursor: string | null): Promise<void>;
}

export interface Push {
  interest: Interest;
  start: StartRequest;
  heartbeatMs: number;
  sink: PushSink;
  release: Release;
}

export const LONGEST_HEARTBEAT_MS = 30_000;
/** A push's place among its follower's listeners lapses by itself if its process dies. */
const PUSH_PLACE = { lapseMs: 2.5 * LONGEST_HEARTBEAT_MS, renewAfterMs: 0.9 * LONGEST_HEARTBEAT_MS };

/** Pointers are small, so a batch of them is cut by the size of what they name. */
const MOST_POINTED_CHARS = 65_536;

const cursorAt = (stream: string, place: Cursor | undefined): string | null =>
  place ? toCursor(stream, place.position, place.at) : null;

/** The two ways in which a listener fetches events itself: polls and pushes. */
export class Following {
  constructor(
    private readonly runner: CommandRunner,
    private readonly streamKinds: StreamKinds,
    private readonly wakeups: Wakeups,
    private readonly metrics: Metrics,
  ) {}

  async poll(owner: string, interest: Interest, start: StartRequest, maxEvents: number): Promise<Polled> {
    const { stream, follower } = interest;
    const reply = await poll(this.runner, { stream, follower, owner, ...this.startOf(interest, start) }).catch(
      explainedBy(this.streamKinds, interest, owner),
    );
    const { events, end, hasMore } = await this.batcher(owner, interest, 'poll', maxEvents)(reply);
    const { closed, truncated } = reply.result;
    if (closed && events.length === 0 && !hasMore && !truncated)
      throw (await this.streamKinds.of(stream).explainLostAccess(interest, owner)).error;
    return { events, cursor: cursorAt(stream, end), truncated, hasMore };
  }

  /** Resolves with a sentence that says why, once the follower can hear no more, and with nothing on release. */
  push(owner: string, push: Push): Promise<string | undefined> {
    const { interest } = push;
    const type = this.streamKinds.eventTypeOf(interest);
    const matters = (hint: Hint): boolean =>
      isEntry(hint) ? type.matches(hint, interest) : concerns(hint, interest.follower);
    const pushing = this.wakeups.watching(interest.stream, matters, push.release, (watch) =>
      this.pushWhileWatching(owner, push, watch),
    );
    return this.metrics.whileListening('stream', pushing);
  }

  private async pushWhileWatching(owner: string, push: Push, watch: Watch): Promise<string | undefined> {
    const { interest, heartbeatMs, sink, release } = push;
    const { stream, follower } = interest;
    const streamKind = this.streamKinds.of(stream);
    const toBatch = this.batcher(owner, interest, 'push', Infinity);
    const caller = { stream, follower, owner, push: randomId(12) };
    const read = (start: Start): Promise<Reply<Page>> => readPush(this.runner, { ...caller, ...PUSH_PLACE, ...start });

    let reply: Reply<Page> | undefined = await read(this.startOf(interest, push.start)).catch(
      explainedBy(this.streamKinds, interest, owner),
    );
    try {
      let heartbeatAt = now() + heartbeatMs;
      for (let first = true; reply; first = false) {
        const { from, fromAt, truncated, closed } = reply.result;
        const { events, end, hasMore, nextAt } = await toBatch(reply);
        if (first || truncated) await sink.active(cursorAt(stream, end && { position: from, at: fromAt }), truncated);
        const beat = (): Promise<void> => sink.heartbeat(cursorAt(stream, end));
        if (events.length > 0 || now() >= heartbeatAt) {
          await (events.length > 0 ? sink.events(events) : beat());
          heartbeatAt = now() + heartbeatMs;
        }
        if (closed && !hasMore && nextAt === Infinity) return streamKind.endReasons.closed;
        if (!hasMore) await watch.next(Math.min(heartbeatAt, nextAt));
        if (release.released) return undefined;
        // While Redis is slow or away, silence would have the client give up a request that can still resume.
        const beating = setInterval(beat, heartbeatMs);
        reply = await watch
          .outlastingOutage(now() + LONGEST_HEARTBEAT_MS, () => read({ cursor: end }))
          .catch(ignoring('no_access'))
          .finally(() => clearInterval(beating));
      }
      return streamKind.endReasons[(await streamKind.explainLostAccess(interest, owner)).reason];
    } finally {
      await endPush(this.runner, caller).catch(() => {});
    }
  }

  private startOf(interest: Interest, start: StartRequest): Start {
    return startOf(interest, this.streamKinds.eventTypeOf(interest).replays ? start : {});
  }

  /** Makes the function that turns each page of one request into its events. */
  private batcher(
    owner: string,
    interest: Interest,
    mode: 'push' | 'poll',
    maxEvents: number,
  ): (page: Reply<Page>) => Promise<Batch> {
    const type = this.streamKinds.eventTypeOf(interest);
    const pull = type.newPuller?.(interest, owner, mode);
    if (pull) return async ({ result }) => ({ ...(await pull(result.closed ?? false)), hasMore: false });

    // A poll has one cursor for all of its events.
    const render = (entry: Entry): string =>
      eventJson(
        entry,
        type,
        interest,
        entry.id,
        mode === 'push' ? toCursor(interest.stream, entry.seq, entry.at) : undefined,
      );
    return async ({ result, rows }) => {
      const entries: Entry[] = [];
      let pointedChars = 0;
      let end: Cursor = { position: result.from, at: result.fromAt || undefined };
      for (const entry of parseEntries(rows)) {
        if (type.matches(entry, interest)) {
          if (entries.length === maxEvents || pointedChars >= MOST_POINTED_CHARS) break;
          if (type.followsPointers) pointedChars += (entry as PointerEntry).sourceSize;
          entries.push(entry);
        }
        end = { position: entry.seq, at: entry.at };
      }
      const readable: Entry[] = type.followsPointers
        ? await resolve(this.runner, owner, entries as PointerEntry[])
        : entries;
      return { events: readable.map(render), end, hasMore: end.position < result.head, nextAt: Infinity };
    };
  }
}
