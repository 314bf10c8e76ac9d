import type { Delivery, Feed, LaneHost, Step } from '../../events/delivery/feed.ts';
import { LogFeed } from '../../events/delivery/log-feed.ts';
import type { Progress } from '../../events/delivery/progress.ts';
import { recordOutcome } from '../../events/delivery/record.ts';
import { Refused } from '../../events/refusals.ts';
import type { EventType } from '../../events/stream-kinds.ts';
import type { Subscription } from '../../events/subscriptions/types.ts';
import type { NeedEntry } from './streams.ts';
import { notificationOf } from './wording.ts';

/** Slack takes one message a second from a webhook. */
const BURST_MS = 1000;

/** The `seq` of the first and last need in the newest burst that has been tried. */
interface Merged {
  first: number;
  last: number;
}

/**
 * Sends a need together with those that follow it within a second. The burst goes by the `seq` of its first need, which
 * is what the engine retries, gives up on and replays.
 */
export class BurstFeed implements Feed {
  private readonly oneByOne: LogFeed;
  private burst: NeedEntry[] = [];

  constructor(
    private readonly host: LaneHost,
    type: EventType,
    private readonly publicUrl: string,
  ) {
    this.oneByOne = new LogFeed(host, type);
  }

  next(subscription: Subscription, progress: Progress, now: number): Step {
    const merged = progress.feed as Merged | undefined;
    if (merged && progress.cursor >= merged.first) progress.cursor = Math.max(progress.cursor, merged.last);

    const step = this.oneByOne.next(subscription, progress, now);
    if (typeof step !== 'object' || step instanceof Promise) return step;
    const { seq, at } = step as Required<Delivery>;
    if (now < at + BURST_MS) return at + BURST_MS;
    if (this.burst[0]?.seq !== seq) return this.load(seq, at + BURST_MS);

    const last = seq + this.burst.length - 1;
    const record: Delivery['record'] = (outcome, endedAt) => {
      if (seq > progress.cursor) progress.feed = { first: seq, last } satisfies Merged;
      recordOutcome(progress, seq, outcome, this.host.context.schedule, endedAt);
    };
    return { ...step, body: Buffer.from(JSON.stringify(notificationOf(this.burst, this.publicUrl))), record };
  }

  forget(): void {
    this.oneByOne.forget();
    this.burst = [];
  }

  /** A burst is one page of the log at most. */
  private async load(seq: number, endsAt: number): Promise<void> {
    const { entries } = await this.host.context.logs.read<NeedEntry>(this.host.id, seq - 1);
    // The store has been put back to an earlier state.
    if (entries[0]?.seq !== seq) throw new Refused('beyond_log');
    const later = entries.findIndex(({ at }) => at >= endsAt);
    this.burst = later < 0 ? entries : entries.slice(0, later);
  }
}
