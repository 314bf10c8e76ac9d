import { now } from '../../base/clock.ts';
import { randomId } from '../../base/ids.ts';
import type { Metrics } from '../../base/metrics.ts';
import type { CommandRunner, Reply } from '../../redis/commands.ts';
import { type Entry, endsFollowing, type Hint, isEntry, parseEntries } from '../log/entries.ts';
import type { Release, Wakeups, Watch } from '../log/wakeups.ts';
import { ignoring } from '../refusals.ts';
import type { Interest, StreamKinds } from '../stream-kinds.ts';
import { type Cursor, eventJson, toCursor } from '../wire.ts';
import { endPush, type Page, poll, readPush, type Start } from './commands.ts';
import { explainedBy, type Replay, startOf } from './requests.ts';

interface Batch {
  entries: Entry[];
  /** The place after them. */
  end: Cursor;
  hasMore: boolean;
}

interface Polled {
  /** Each as JSON. */
  events: string[];
  cursor: string;
  truncated: boolean;
  hasMore: boolean;
}

/** Where pushed events go. Each call resolves when the reader can take more. */
export interface PushSink {
  /** Called first, and again after a gap. */
  active(cursor: string, truncated: boolean): Promise<void>;
  /** Each as JSON. */
  events(events: string[]): Promise<void>;
  heartbeat(cursor: string): Promise<void>;
}

export interface Push {
  interest: Interest;
  replay: Replay;
  heartbeatMs: number;
  sink: PushSink;
  release: Release;
}

export const LONGEST_HEARTBEAT_MS = 30_000;
/** A push's place among its follower's listeners lapses by itself if its process dies. */
const PUSH_PLACE = { lapseMs: 2.5 * LONGEST_HEARTBEAT_MS, renewAfterMs: 0.9 * LONGEST_HEARTBEAT_MS };

/** The two ways in which a listener fetches events itself: polls and pushes. */
export class Following {
  constructor(
    private readonly runner: CommandRunner,
    private readonly streamKinds: StreamKinds,
    private readonly wakeups: Wakeups,
    private readonly metrics: Metrics,
  ) {}

  async poll(owner: string, interest: Interest, replay: Replay, maxEvents: number): Promise<Polled> {
    const { stream, follower } = interest;
    const reply = await poll(this.runner, { stream, follower, owner, ...startOf(interest, replay) }).catch(
      explainedBy(this.streamKinds, interest, owner),
    );
    const { entries, end, hasMore } = this.toBatch(reply, interest, maxEvents);
    const { closed, truncated } = reply.result;
    if (closed && entries.length === 0 && !hasMore && !truncated)
      throw (await this.streamKinds.of(stream).explainLostAccess(interest, owner)).error;
    const type = this.streamKinds.eventTypeOf(interest);
    const events = entries.map((entry) => eventJson(entry, type, interest, entry.id));
    return { events, cursor: toCursor(stream, end.position, end.at), truncated, hasMore };
  }

  /** Resolves with a sentence that says why, once the follower can hear no more, and with nothing on release. */
  push(owner: string, push: Push): Promise<string | undefined> {
    const { interest } = push;
    const type = this.streamKinds.eventTypeOf(interest);
    const matters = (hint: Hint): boolean =>
      isEntry(hint) ? type.matches(hint, interest) : endsFollowing(hint, interest.follower);
    const pushing = this.wakeups.watching(interest.stream, matters, push.release, (watch) =>
      this.pushWhileWatching(owner, push, watch),
    );
    return this.metrics.whileListening('stream', pushing);
  }

  private async pushWhileWatching(owner: string, push: Push, watch: Watch): Promise<string | undefined> {
    const { interest, heartbeatMs, sink, release } = push;
    const { stream, follower } = interest;
    const streamKind = this.streamKinds.of(stream);
    const type = this.streamKinds.eventTypeOf(interest);
    const caller = { stream, follower, owner, push: randomId(12) };
    const read = (start: Start): Promise<Reply<Page>> => readPush(this.runner, { ...caller, ...PUSH_PLACE, ...start });
    const render = (entry: Entry): string =>
      eventJson(entry, type, interest, entry.id, toCursor(stream, entry.seq, entry.at));

    let reply: Reply<Page> | undefined = await read(startOf(interest, push.replay)).catch(
      explainedBy(this.streamKinds, interest, owner),
    );
    try {
      let heartbeatAt = now() + heartbeatMs;
      for (let first = true; reply; first = false) {
        const { from, fromAt, truncated, closed } = reply.result;
        if (first || truncated) await sink.active(toCursor(stream, from, fromAt), truncated);
        const { entries, end, hasMore } = this.toBatch(reply, interest, Infinity);
        const beat = (): Promise<void> => sink.heartbeat(toCursor(stream, end.position, end.at));
        if (entries.length > 0 || now() >= heartbeatAt) {
          await (entries.length > 0 ? sink.events(entries.map(render)) : beat());
          heartbeatAt = now() + heartbeatMs;
        }
        if (closed && !hasMore) return streamKind.endReasons.closed;
        if (!hasMore) await watch.next(heartbeatAt);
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

  private toBatch({ result, rows }: Reply<Page>, interest: Interest, maxEvents: number): Batch {
    const type = this.streamKinds.eventTypeOf(interest);
    const entries: Entry[] = [];
    let end: Cursor = { position: result.from, at: result.fromAt || undefined };
    for (const entry of parseEntries(rows)) {
      if (type.matches(entry, interest)) {
        if (entries.length === maxEvents) break;
        entries.push(entry);
      }
      end = { position: entry.seq, at: entry.at };
    }
    return { entries, end, hasMore: end.position < result.head };
  }
}
