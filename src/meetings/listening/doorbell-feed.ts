import { type Delivery, type Feed, type LaneHost, type Step, webhookIdOf } from '../../events/delivery/feed.ts';
import { isFinal } from '../../events/delivery/outcome.ts';
import type { Progress } from '../../events/delivery/progress.ts';
import { recordOutcome } from '../../events/delivery/record.ts';
import type { Subscription } from '../../events/subscriptions/types.ts';
import { type Bell, newBell, nextRingAt, type Reading, type ReadUnread, recordRing, ringJson } from './ringing.ts';

interface Known extends Reading {
  /** What the host knew when it was asked for. */
  hostHead: number;
  hostRevision: number;
  data?: object;
}

/** Rings for unread messages. A seat's read position decides, never the endpoint's 2xx. */
export class DoorbellFeed implements Feed {
  private reading: Known | undefined;

  constructor(
    private readonly host: LaneHost,
    private readonly readUnread: ReadUnread,
  ) {}

  next(subscription: Subscription, progress: Progress, now: number): Step {
    progress.feed ??= newBell();
    const bell = progress.feed as Bell;
    const { reading, host } = this;
    if (!reading) return this.read(subscription, bell);

    const ringAt = nextRingAt(bell, reading, host.closed, now);
    if (ringAt <= now)
      return reading.data ? this.ring(subscription, progress, reading, ringAt) : this.describe(reading);
    if (reading.hostHead !== host.head || reading.hostRevision !== host.revision) return this.read(subscription, bell);
    return host.closed && ringAt === Infinity ? 'drained' : ringAt;
  }

  forget(): void {
    this.reading = undefined;
  }

  private async read(subscription: Subscription, bell: Bell): Promise<void> {
    const { head: hostHead, revision: hostRevision } = this.host;
    this.reading = { ...(await this.readUnread(subscription, subscription.owner, bell)), hostHead, hostRevision };
  }

  private async describe(reading: Known): Promise<void> {
    reading.data = await reading.describe();
  }

  private ring(subscription: Subscription, progress: Progress, reading: Known, dueAt: number): Delivery {
    const { vault, schedule } = this.host.context;
    const bell = progress.feed as Bell;
    // The head is part of it, so that a ring that is repeated for newer messages is not dropped as a duplicate.
    const ringId = `${subscription.lane}:${bell.count}:${reading.head}`;
    const webhookId = webhookIdOf(vault, subscription, ringId);
    const eventId = subscription.equalIds ? webhookId : `ring_${vault.tag('ring', ringId)}`;
    const record: Delivery['record'] = (outcome, now) => {
      recordOutcome(progress, undefined, outcome, schedule, now);
      if (isFinal(outcome)) recordRing(bell, reading.head, now, reading.seats);
      this.forget();
    };
    return { webhookId, body: Buffer.from(ringJson(eventId, subscription, dueAt, reading.data as object)), record };
  }
}
