import { now } from '../../base/clock.ts';
import { EarshotError } from '../../base/errors.ts';
import { iso, isoOrNull } from '../../base/time.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import { parseAttempts } from '../delivery/attempts.ts';
import { countUndelivered, failingSeqs, nextRetryAt, type Progress } from '../delivery/progress.ts';
import { allowedTarget } from '../delivery/route.ts';
import { Refused } from '../refusals.ts';
import type { StreamKinds } from '../stream-kinds.ts';
import { toCursor } from '../wire.ts';
import { inspect, queueAction } from './commands.ts';
import { hasEnded, parseRecord, withMissed } from './earlier-life.ts';
import { BEHIND, deliveryStatus, healthOf } from './health.ts';
import type { Attempt, Subscription, SubscriptionHealth } from './types.ts';

interface Inspected {
  subscription: Subscription;
  progress: Progress;
  archived?: boolean;
  /** When the entry after its cursor was appended; 0 if there is none. */
  nextEntryAt?: number;
  /** Since when its stream has had something due. */
  dueAt?: number;
}

/** A stream's subscriptions as its manager sees and steers them. */
export class Inspection {
  constructor(
    private readonly runner: CommandRunner,
    private readonly streamKinds: StreamKinds,
    private readonly trustedOrigins: string[],
  ) {}

  /** The live ones, and those that ended with events undelivered. */
  async list(manager: string, stream: string): Promise<{ subscriptions: SubscriptionHealth[] }> {
    const inspected = await this.inspect(manager, stream);
    inspected.sort((a, b) => a.subscription.createdAt - b.subscription.createdAt);
    const rows = await Promise.all(inspected.map((one) => this.describe(one)));
    return { subscriptions: rows.filter((row) => row.health !== 'ended' || row.missed || row.deadLetters.length > 0) };
  }

  async attempts(manager: string, stream: string, id: string): Promise<{ attempts: Attempt[]; deadLetters: number[] }> {
    const { progress } = await this.find(manager, stream, id);
    return { attempts: parseAttempts(progress.attempts), deadLetters: progress.deadLetters };
  }

  /** Sends one dead letter again, or all, and retries whatever is failing now. */
  async replay(manager: string, stream: string, id: string, seq?: number): Promise<{ replayed: number[] }> {
    const { progress } = await this.find(manager, stream, id);
    const seqs = seq === undefined ? progress.deadLetters : named(seq, progress);
    await queueAction(this.runner, { stream, manager, id, action: { type: 'replay', seqs } });
    return { replayed: seqs };
  }

  /** Gives up on one event. With none named, on the dead letters and what was missed, or else on the oldest being retried. */
  async skip(manager: string, stream: string, id: string, seq?: number): Promise<{ skipped: number[] }> {
    const { subscription, progress } = await this.find(manager, stream, id);
    const hasRecord = progress.deadLetters.length > 0 || progress.unlistedDeadLetters || subscription.missed;
    const unnamed = hasRecord ? progress.deadLetters : failingSeqs(progress).slice(0, 1);
    const seqs = seq === undefined ? unnamed : named(seq, progress);
    await queueAction(this.runner, {
      stream,
      manager,
      id,
      action: { type: 'skip', seqs },
      dismissMissed: seq === undefined,
    });
    return { skipped: seqs };
  }

  private async find(manager: string, stream: string, id: string): Promise<Inspected> {
    const [found] = await this.inspect(manager, stream, id.toWellFormed());
    if (!found) throw new Refused('no_subscription');
    return found;
  }

  private async inspect(manager: string, stream: string, id?: string): Promise<Inspected[]> {
    const { result, rows } = await inspect(this.runner, { stream, manager, id });
    return rows.map((json) => ({ ...parseRecord(json), dueAt: result.dueAt }));
  }

  private async describe({
    subscription,
    progress,
    archived,
    nextEntryAt,
    dueAt,
  }: Inspected): Promise<SubscriptionHealth> {
    const time = now();
    const { id, stream, name, expiresAt } = subscription;
    const type = this.streamKinds.eventTypeOf(subscription);
    const ended = hasEnded(subscription, time);
    const undelivered = archived ? (progress.missed ?? 0) : await countUndelivered(type, subscription, progress);
    const unforwarded = ended ? 0 : ((await type.unforwarded?.(subscription, subscription.owner, BEHIND.afterMs)) ?? 0);
    const backlog = ended ? 0 : undelivered + unforwarded;
    const waitingSince = Math.min((type.replays && nextEntryAt) || time, dueAt ?? time);
    const health = healthOf(progress, {
      ended,
      blocked: !allowedTarget(subscription, this.trustedOrigins),
      waiting: type.replays ? backlog : 0,
      waitingMs: unforwarded > 0 ? BEHIND.afterMs : backlog > 0 ? time - waitingSince : 0,
    });
    const missed = withMissed(subscription, progress, ended && type.replays ? undelivered : 0);
    const retryAt = ended ? Infinity : nextRetryAt(progress);
    return {
      id,
      event: name,
      ...(await this.streamKinds.of(stream).listFields(subscription)),
      origin: new URL(subscription.url).origin,
      health,
      ...deliveryStatus(progress, time),
      ...((ended || health === 'blocked') && { active: false }),
      backlog,
      nextRetryAt: retryAt === Infinity ? null : iso(Math.max(retryAt, time)),
      failing: ended ? [] : failingSeqs(progress),
      deadLetters: progress.deadLetters,
      unlistedDeadLetters: progress.unlistedDeadLetters,
      missed: missed && {
        count: missed.count,
        cursor: toCursor(stream, missed.position),
        expiredAt: iso(missed.expiredAt),
      },
      createdAt: iso(subscription.createdAt),
      expiresAt: isoOrNull(expiresAt),
    };
  }
}

function named(seq: number, progress: Progress): number[] {
  if (progress.deadLetters.includes(seq) || failingSeqs(progress).includes(seq)) return [seq];
  throw new EarshotError('not_found', `seq ${seq} is neither a dead letter of this subscription nor being retried.`);
}
