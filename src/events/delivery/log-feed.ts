import { eventJson, isEventFor, toCursor } from '../../meetings/listening/event-types.ts';
import type { Entry } from '../../meetings/messages/entries.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { type Feed, type LaneHost, type Letter, type Step, webhookIdOf } from './feed.ts';
import { mayOvertake, type Progress, retriable, watermark } from './progress.ts';
import { entryIn } from './tail.ts';

/** Follows the log: due retries first, then replays, then what is new. */
export class LogFeed implements Feed {
  private page: Entry[] | undefined;

  constructor(private readonly host: LaneHost) {}

  next(subscription: Subscription, progress: Progress, now: number): Step {
    const { schedule } = this.host.context;
    let retryAt = Infinity;
    if (progress.held.length > 0) {
      for (const event of retriable(progress, schedule)) {
        if (progress.outage || event.retryAt <= now) return this.again(event.seq, subscription, progress);
        retryAt = Math.min(retryAt, event.retryAt);
      }
    }
    if (progress.replaying[0] !== undefined) return this.again(progress.replaying[0], subscription, progress);
    if (!mayOvertake(progress, schedule)) return retryAt;

    while (progress.cursor < this.host.head) {
      const entry = this.entryAt(progress.cursor + 1);
      if (!entry) return this.load(progress.cursor + 1);
      if (isEventFor(entry, subscription)) return this.letter(entry, subscription, progress);
      progress.cursor = entry.seq;
    }
    return this.host.closed && progress.held.length === 0 ? 'drained' : retryAt;
  }

  rest(): void {
    this.page = undefined;
  }

  private again(seq: number, subscription: Subscription, progress: Progress): Step {
    const entry = this.entryAt(seq);
    return entry ? this.letter(entry, subscription, progress) : this.load(seq);
  }

  private entryAt(seq: number): Entry | undefined {
    return this.host.tail.recentAt(seq) ?? entryIn(this.page, seq);
  }

  private async load(seq: number): Promise<void> {
    this.page = await this.host.tail.pageWith(seq);
  }

  private letter(entry: Entry, subscription: Subscription, progress: Progress): Letter {
    // With the time, because a store that was put back gives a `seq` out again.
    const webhookId = webhookIdOf(this.host.context.vault, subscription, `${entry.seq}@${entry.at}`);
    const cursor = toCursor(this.host.id, watermark(progress, entry.seq));
    const json = eventJson(entry, this.host.id, subscription, subscription.equalIds ? webhookId : entry.id, cursor);
    return { webhookId, json, seq: entry.seq, at: entry.at };
  }
}
