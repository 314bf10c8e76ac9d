import type { Entry } from '../log/entries.ts';
import type { EventType } from '../stream-kinds.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { eventJson, toCursor } from '../wire.ts';
import { type Delivery, type Feed, type LaneHost, type Step, webhookIdOf } from './feed.ts';
import { chooseNext, nextRetryAt, type Progress, watermarkOf } from './progress.ts';
import { entryIn } from './tail.ts';

/** Sends each entry of the log that is an event of the subscription's type. */
export class LogFeed implements Feed {
  private page: Entry[] | undefined;
  /** The first event after the cursor, kept while the page of an older one is loaded. */
  private fresh: Entry | undefined;

  constructor(
    private readonly host: LaneHost,
    private readonly type: EventType,
  ) {}

  next(subscription: Subscription, progress: Progress, now: number): Step {
    if (this.fresh?.seq !== progress.cursor + 1) this.fresh = undefined;
    while (!this.fresh && progress.cursor < this.host.head) {
      const entry = this.entryAt(progress.cursor + 1);
      if (!entry) return this.load(progress.cursor + 1);
      if (this.type.matches(entry, subscription)) this.fresh = entry;
      else progress.cursor = entry.seq;
    }

    const seq = chooseNext(progress, this.fresh?.seq, this.host.context.schedule, now);
    if (seq === undefined) {
      const owesNothing = !this.fresh && progress.retries.length === 0 && progress.replaying.length === 0;
      if (!owesNothing) return nextRetryAt(progress);
      return this.host.closed ? 'drained' : Infinity;
    }
    const entry = seq === this.fresh?.seq ? this.fresh : this.entryAt(seq);
    return entry
      ? deliveryOf(this.host, this.type, subscription, entry, watermarkOf(progress, seq), now)
      : this.load(seq);
  }

  forget(): void {
    this.page = this.fresh = undefined;
  }

  private entryAt(seq: number): Entry | undefined {
    return this.host.tail.recentAt(seq) ?? entryIn(this.page, seq);
  }

  private async load(seq: number): Promise<void> {
    this.page = await this.host.tail.pageWith(seq);
  }
}

/** `watermark` is the position that the event's cursor gives out. */
export function deliveryOf(
  host: LaneHost,
  type: EventType,
  subscription: Subscription,
  entry: Entry,
  watermark: number,
  now: number,
): Delivery {
  // With the time, because a store that was put back gives a `seq` out again.
  const webhookId = webhookIdOf(host.context.vault, subscription, `${entry.seq}@${entry.at}`);
  const cursor = toCursor(host.id, watermark, watermark === entry.seq ? entry.at : now);
  const json = eventJson(entry, type, subscription, subscription.equalIds ? webhookId : entry.id, cursor);
  return { webhookId, body: Buffer.from(json), seq: entry.seq, at: entry.at };
}
