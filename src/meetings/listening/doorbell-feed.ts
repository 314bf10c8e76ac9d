import { iso } from '../../base/time.ts';
import { type Delivery, type Feed, type LaneHost, type Step, webhookIdOf } from '../../events/delivery/feed.ts';
import { isFinal } from '../../events/delivery/outcome.ts';
import type { Progress } from '../../events/delivery/progress.ts';
import { recordOutcome } from '../../events/delivery/record.ts';
import type { Subscription } from '../../events/subscriptions/types.ts';
import type { MeetingContext } from '../context.ts';
import type { MessageEntry } from '../messages/entries.ts';
import { ringRuleOf, wakes } from '../messages/wake-rules.ts';
import { countUnread } from './commands.ts';
import { onlyOf, seatBehind } from './interest.ts';
import { type Bell, newBell, nextRingAt, recordRing, type Unread } from './ringing.ts';

interface Reading extends Unread {
  read: number;
  head: number;
  /** What the host knew when it was asked for. */
  hostHead: number;
  hostRevision: number;
  /** Who spoke, which is looked up only for a ring. */
  from?: string[];
}

const ENTRIES_SEARCHED_FOR_SENDERS = 20;

/** Rings for a seat's unread messages. The seat's read position decides, never the endpoint's 2xx. */
export class DoorbellFeed implements Feed {
  private reading: Reading | undefined;

  constructor(
    private readonly host: LaneHost,
    private readonly context: MeetingContext,
  ) {}

  next(subscription: Subscription, progress: Progress, now: number): Step {
    progress.feed ??= newBell();
    const bell = progress.feed as Bell;
    const { reading, host } = this;
    if (!reading) return this.read(subscription, bell);

    const ringAt = nextRingAt(bell, reading, host.closed, now);
    if (ringAt <= now)
      return reading.from
        ? this.ring(subscription, progress, reading, ringAt)
        : this.findSenders(subscription, reading);
    if (reading.hostHead !== host.head || reading.hostRevision !== host.revision) return this.read(subscription, bell);
    return host.closed && ringAt === Infinity ? 'drained' : ringAt;
  }

  forget(): void {
    this.reading = undefined;
  }

  private async read(subscription: Subscription, bell: Bell): Promise<void> {
    const { head: hostHead, revision: hostRevision } = this.host;
    const seat = seatBehind(subscription, subscription.owner);
    const { result } = await countUnread(this.context.runner, {
      ...seat,
      only: ringRuleOf(onlyOf(subscription)),
      since: bell.rungThrough,
    });
    this.reading = { ...result, hostHead, hostRevision };
  }

  private async findSenders(subscription: Subscription, reading: Reading): Promise<void> {
    const after = Math.max(reading.read, reading.head - ENTRIES_SEARCHED_FOR_SENDERS);
    const entries = await this.context.meetingLog.range(this.host.id, after, reading.head);
    const unread = entries.filter((entry): entry is MessageEntry =>
      wakes(entry, subscription.follower, ringRuleOf(onlyOf(subscription))),
    );
    reading.from = [...new Set(unread.map(({ from }) => from))];
  }

  /** A ring's timestamp is the time at which it fell due, which is the same for each attempt. */
  private ring(
    subscription: Subscription,
    progress: Progress,
    { count, from, head }: Reading,
    dueAt: number,
  ): Delivery {
    const { vault, schedule } = this.host.context;
    const bell = progress.feed as Bell;
    // The head is part of it, so that a ring that is repeated for newer messages is not dropped as a duplicate.
    const ringId = `${subscription.lane}:${bell.count}:${head}`;
    const webhookId = webhookIdOf(vault, subscription, ringId);
    const json = JSON.stringify({
      eventId: subscription.equalIds ? webhookId : `ring_${vault.tag('ring', ringId)}`,
      name: subscription.name,
      timestamp: iso(dueAt),
      data: { meeting: this.host.id, seat: subscription.follower, unread: count, from },
      cursor: null,
    });
    const record: Delivery['record'] = (outcome, now) => {
      recordOutcome(progress, undefined, outcome, schedule, now);
      if (isFinal(outcome)) recordRing(bell, head, now);
      this.forget();
    };
    return { webhookId, json, record };
  }
}
