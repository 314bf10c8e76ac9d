import { now } from '../../base/clock.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import type { EventType } from '../stream-kinds.ts';
import { isActive } from '../subscriptions/health.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { applyActions } from './actions.ts';
import { latestAttempts, withAttempt } from './attempts.ts';
import type { Delivery, Feed, LaneHost, Step } from './feed.ts';
import { LogFeed } from './log-feed.ts';
import { nextGap, nextTermination } from './notices.ts';
import { BLOCKED, OUTCOME_LABELS, type Outcome, outcomeOf } from './outcome.ts';
import { afterEnd, countUndelivered, type Progress, quietUntil, watermarkOf } from './progress.ts';
import { recordOutcome } from './record.ts';
import { allowedTarget, type Route, routeOf } from './route.ts';
import { signedPost } from './signing.ts';

/** Why a lane is finished, as `save.lua` is told. */
export interface Ending {
  reason: string;
  /** Whether it leaves events undelivered, which its manager must still see. */
  archive: boolean;
  lastAction: number;
}

export type LaneStep = Exclude<Step, 'drained'>;

/** One subscription's sender: one request in flight, at its own pace. */
export class Lane {
  running = false;
  /** Whether the progress has changed since it was saved. */
  dirty = false;
  ending: Ending | undefined;
  /** When it next has something to do; 0 while it has now. */
  idleUntil = 0;
  /** The time of the event that it has been trying to deliver. */
  owedSince: number | undefined;
  /** Whether the store knows it as suspended. */
  savedAsSuspended: boolean;
  private wakeupAt = Infinity;
  private route: Route | undefined;
  protected readonly type: EventType;
  private readonly feed: Feed;

  constructor(
    protected readonly host: LaneHost,
    public subscription: Subscription,
    readonly progress: Progress,
  ) {
    this.type = host.context.streamKinds.eventTypeOf(subscription);
    this.feed = this.newFeed();
    this.savedAsSuspended = !isActive(progress);
    const isAllowed = !subscription.url || allowedTarget(subscription, host.context.trustedOrigins);
    const blocked = isAllowed ? undefined : true;
    this.dirty = blocked !== progress.blocked;
    progress.blocked = blocked;
  }

  /** Whether it may have a request in flight. */
  get busy(): boolean {
    return this.running;
  }

  revise(subscription: Subscription): void {
    this.subscription = subscription;
    this.route = this.ending = this.progress.missed = undefined;
  }

  wake(): void {
    if (!this.running && !this.ending) void this.run();
  }

  serialize(): string {
    const { progress } = this;
    progress.attempts = latestAttempts(progress.attempts);
    progress.watermark = watermarkOf(progress);
    return JSON.stringify(progress);
  }

  protected newFeed(): Feed {
    return this.type.newFeed?.(this.host) ?? new LogFeed(this.host, this.type);
  }

  private async run(): Promise<void> {
    const { host, progress } = this;
    const cursorBefore = progress.cursor;
    this.running = true;
    this.idleUntil = 0;
    try {
      while (host.maySend()) {
        const step = this.next(now());
        if (typeof step === 'number') {
          this.sleepUntil(step);
          break;
        }
        await (step instanceof Promise ? step : this.attempt(step));
      }
    } catch (error) {
      // The stream stays due, so the sweep wakes the lane again.
      logUnforeseen(host.context.log, error, 'a lane stopped');
    }
    this.feed.forget();
    this.running = false;
    if (progress.cursor !== cursorBefore) this.dirty = true;
    host.changed(this.ending !== undefined);
  }

  protected next(time: number): LaneStep {
    const { host, subscription, progress } = this;
    const { ended, expiresAt = Infinity } = subscription;
    if (ended === 'expired' || (!ended && expiresAt <= time)) return this.expire();
    if (ended) return this.terminate(ended, time);

    if (applyActions(progress, subscription.actions, time)) this.dirty = true;
    const until = quietUntil(progress, time);
    if (until > time) return until;

    // Like a failed event, a gap keeps later events waiting for its first retries only.
    const gap = nextGap(host, subscription, progress, time);
    if (typeof gap !== 'number' || (progress.gap && host.context.schedule.blocksLaterEvents(progress.gap.failures)))
      return gap;

    const step = this.feed.next(subscription, progress, time);
    if (step !== 'drained' && typeof step !== 'number') return step;
    if (progress.outage && progress.outage.retryAt <= time) {
      // A probe is due and the feed has nothing to probe with, so what was failing is no longer owed.
      progress.outage = progress.suspendedAt = progress.failedSince = progress.lastError = undefined;
      this.dirty = true;
    }
    return step === 'drained' ? this.terminate('closed', time) : Math.min(step, gap);
  }

  private sleepUntil(until: number): void {
    const { progress, subscription, host } = this;
    this.idleUntil = until;
    if (!progress.outage && progress.retries.length === 0) this.owedSince = undefined;
    if (until === this.wakeupAt) return;
    host.context.jobs.moveLaneWakeup(host.id, subscription.lane, this.wakeupAt, until);
    this.wakeupAt = until;
    this.dirty = true;
  }

  private expire(): LaneStep {
    const { progress, subscription, type } = this;
    if (type.replays && progress.missed === undefined) {
      return countUndelivered(type, subscription, afterEnd(progress)).then((count) => {
        progress.missed = count;
      });
    }
    return this.end('expired', Boolean(progress.missed) || afterEnd(progress).deadLetters.length > 0);
  }

  private terminate(reason: string, time: number): LaneStep {
    const { host, subscription, progress } = this;
    const step = nextTermination(host, subscription, progress, reason, time);
    return step ?? this.end(reason, reason === 'closed' && progress.deadLetters.length > 0);
  }

  private end(reason: string, archive: boolean): number {
    this.ending = { reason, archive, lastAction: this.progress.lastAction };
    this.dirty ||= archive;
    return Infinity;
  }

  protected async attempt(delivery: Delivery): Promise<void> {
    const { host, subscription, progress } = this;
    const { sockets, vault, trustedOrigins, sender } = host.context;
    const share = progress.failedSince === undefined ? sockets.healthy : sockets.failing;
    if (delivery.at !== undefined && progress.retries.length === 0) this.owedSince = delivery.at;
    const queued = share.take(subscription.account);
    try {
      if (queued) {
        await queued;
        if (!host.maySend() || subscription !== this.subscription) return;
      }
      const startedAt = now();
      this.route ??= routeOf(subscription, vault, trustedOrigins);
      const { target, keys } = this.route;
      if (keys.length > 1 && startedAt >= (subscription.previousSecretUntil ?? 0)) keys.pop();
      const answer =
        target && (await sender.send(target, signedPost(subscription.id, delivery.webhookId, delivery.body, keys)));
      const endedAt = now();
      this.record(delivery, answer ? outcomeOf(answer, endedAt) : BLOCKED, startedAt, endedAt);
    } finally {
      share.give(subscription.account);
    }
  }

  private record(delivery: Delivery, outcome: Outcome, startedAt: number, endedAt: number): void {
    const { host, progress, subscription } = this;
    const { schedule, metrics, log, streamKinds } = host.context;
    const { seq, at, webhookId } = delivery;
    const { verdict, status, error } = outcome;
    const durationMs = endedAt - startedAt;
    if (delivery.record) delivery.record(outcome, endedAt);
    else recordOutcome(progress, seq, outcome, schedule, endedAt);
    progress.attempts = withAttempt(progress.attempts, startedAt, seq, durationMs, outcome);
    this.dirty = true;
    host.changed(verdict !== 'delivered');

    metrics.attempts[OUTCOME_LABELS[verdict]]++;
    if (verdict === 'delivered') {
      if (at !== undefined) metrics.deliveryLatency.observe((endedAt - at) / 1000);
      return;
    }
    const where = {
      ...streamKinds.of(host.id).logFields(subscription),
      subscription: subscription.id,
      origin: new URL(subscription.url).origin,
    };
    const what = {
      event: subscription.name,
      seq,
      webhookId,
      outcome: OUTCOME_LABELS[verdict],
      status,
      error,
      durationMs,
    };
    log.warn({ ...where, ...what, suspended: !isActive(progress) }, 'a delivery attempt failed');
  }
}
