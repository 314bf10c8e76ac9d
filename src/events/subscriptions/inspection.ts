import { EarshotError } from '../../base/errors.ts';
import { iso, isoOrNull } from '../../base/time.ts';
import { Refused } from '../../meetings/refusals.ts';
import type { Scripts } from '../../meetings/scripts.ts';
import { parseAttempts } from '../delivery/attempts.ts';
import type { RetrySchedule } from '../delivery/outcome.ts';
import {
  deliveryStatus,
  failingSeqs,
  obey,
  type Progress,
  parseProgress,
  quietUntil,
  retriable,
} from '../delivery/progress.ts';
import type { Attempt, Subscription, SubscriptionHealth } from './types.ts';

interface Inspected {
  subscription: Subscription & { seatName: string; ahead: number };
  progress: Progress;
}

/** A meeting's subscriptions as its manager sees and steers them. */
export class Inspection {
  constructor(
    private readonly scripts: Scripts,
    private readonly schedule: RetrySchedule,
  ) {}

  async list(manager: string, meetingId: string): Promise<{ subscriptions: SubscriptionHealth[] }> {
    const inspected = await this.inspect(manager, meetingId);
    inspected.sort((a, b) => a.subscription.createdAt - b.subscription.createdAt);
    return { subscriptions: inspected.map((one) => this.health(one)) };
  }

  async attempts(
    manager: string,
    meetingId: string,
    id: string,
  ): Promise<{ attempts: Attempt[]; deadLetters: number[] }> {
    const { progress } = await this.find(manager, meetingId, id);
    return { attempts: parseAttempts(progress.attempts), deadLetters: progress.dead };
  }

  /** Sends one dead letter again, or all, and retries whatever is failing now. */
  async replay(manager: string, meetingId: string, id: string, seq?: number): Promise<{ replayed: number[] }> {
    const { progress } = await this.find(manager, meetingId, id);
    const seqs = seq === undefined ? progress.dead : named(seq, progress);
    await this.scripts.onMeeting('order', meetingId, { manager, id, order: { action: 'replay', seqs } });
    return { replayed: seqs };
  }

  /** Gives up on one event. With none named, on the dead letters, or failing those on the oldest event being retried. */
  async skip(manager: string, meetingId: string, id: string, seq?: number): Promise<{ skipped: number[] }> {
    const { progress } = await this.find(manager, meetingId, id);
    const unnamed = progress.dead.length > 0 ? progress.dead : failingSeqs(progress).slice(0, 1);
    const seqs = seq === undefined ? unnamed : named(seq, progress);
    await this.scripts.onMeeting('order', meetingId, { manager, id, order: { action: 'skip', seqs } });
    return { skipped: seqs };
  }

  private async find(manager: string, meetingId: string, id: string): Promise<Inspected> {
    const [found] = await this.inspect(manager, meetingId, id.toWellFormed());
    if (!found) throw new Refused('no_subscription');
    return found;
  }

  private async inspect(manager: string, meetingId: string, id?: string): Promise<Inspected[]> {
    const { rows } = await this.scripts.onMeeting('inspect', meetingId, { manager, id });
    const inspected: Inspected[] = [];
    for (let index = 0; index < rows.length; index += 2) {
      const subscription = JSON.parse(rows[index] as string);
      const progress = parseProgress(rows[index + 1] as string);
      // The manager sees an order's effect at once, before the lease holder has saved it.
      obey(progress, subscription.orders, Date.now());
      inspected.push({ subscription, progress });
    }
    return inspected;
  }

  private health({ subscription, progress }: Inspected): SubscriptionHealth {
    const now = Date.now();
    const status = deliveryStatus(progress, now);
    const heldRetries = retriable(progress, this.schedule).map(({ retryAt }) => retryAt);
    const retryAt = quietUntil(progress, now) || Math.min(...heldRetries);
    const retrying = progress.outage !== undefined || progress.held.length > 0;
    return {
      id: subscription.id,
      event: subscription.name,
      seat: subscription.seat,
      name: subscription.seatName,
      only: subscription.only ?? 'all',
      origin: new URL(subscription.url).origin,
      health: status.active ? (retrying ? 'retrying' : 'healthy') : 'suspended',
      ...status,
      backlog: subscription.ahead + progress.held.length + progress.replaying.length,
      nextRetryAt: retryAt === Infinity ? null : iso(retryAt),
      failing: failingSeqs(progress),
      deadLetters: progress.dead,
      createdAt: iso(subscription.createdAt),
      expiresAt: isoOrNull(subscription.expiresAt),
    };
  }
}

function named(seq: number, progress: Progress): number[] {
  if (progress.dead.includes(seq) || failingSeqs(progress).includes(seq)) return [seq];
  throw new EarshotError('not_found', `seq ${seq} is neither a dead letter of this subscription nor being retried.`);
}
