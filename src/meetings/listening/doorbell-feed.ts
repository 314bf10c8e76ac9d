import { iso } from '../../base/time.ts';
import { type Feed, type LaneHost, type Letter, type Step, webhookIdOf } from '../../events/delivery/feed.ts';
import type { Progress } from '../../events/delivery/progress.ts';
import type { Subscription } from '../../events/subscriptions/types.ts';
import { type MessageEntry, wakes } from '../messages/entries.ts';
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

  constructor(private readonly host: LaneHost) {}

  next(subscription: Subscription, progress: Progress, now: number): Step {
    progress.bell ??= newBell();
    const { bell } = progress;
    const { reading, host } = this;
    if (!reading) return this.read(subscription, bell);

    const ringAt = nextRingAt(bell, reading, host.closed, now);
    if (ringAt <= now)
      return reading.from ? this.ring(subscription, bell, reading, now) : this.findSenders(subscription, reading);
    if (reading.hostHead !== host.head || reading.hostRevision !== host.revision) return this.read(subscription, bell);
    return host.closed && ringAt === Infinity ? 'drained' : ringAt;
  }

  rest(): void {
    this.reading = undefined;
  }

  private async read({ owner, seat, only }: Subscription, bell: Bell): Promise<void> {
    const { head: hostHead, revision: hostRevision, context } = this.host;
    const { result } = await context.scripts.asOwner<Reading>('unread', { credential: owner }, seat, {
      only,
      since: bell.rungThrough,
    });
    this.reading = { ...result, hostHead, hostRevision };
  }

  private async findSenders({ seat, only }: Subscription, reading: Reading): Promise<void> {
    const after = Math.max(reading.read, reading.head - ENTRIES_SEARCHED_FOR_SENDERS);
    const entries = await this.host.context.meetingLog.range(this.host.id, after, reading.head);
    const messages = entries.filter((entry): entry is MessageEntry => wakes(entry, seat, only));
    reading.from = [...new Set(messages.map(({ from }) => from))];
  }

  private ring(subscription: Subscription, bell: Bell, { count, from, head }: Reading, now: number): Letter {
    const { vault } = this.host.context;
    // The head is part of it, so that a ring that is repeated for newer messages is not dropped as a duplicate.
    const ringId = `${subscription.lane}:${bell.count}:${head}`;
    const webhookId = webhookIdOf(vault, subscription, ringId);
    const json = JSON.stringify({
      eventId: subscription.equalIds ? webhookId : `ring_${vault.tag('ring', ringId)}`,
      name: subscription.name,
      timestamp: iso(now),
      data: { meeting: this.host.id, seat: subscription.seat, unread: count, from },
      cursor: null,
    });
    const done = (at: number): void => {
      recordRing(bell, head, at);
      this.rest();
    };
    return { webhookId, json, done };
  }
}
