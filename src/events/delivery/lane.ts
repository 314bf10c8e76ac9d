import type { Webhook } from 'standardwebhooks';
import { DoorbellFeed } from '../../meetings/listening/doorbell-feed.ts';
import { terminationError, toCursor } from '../../meetings/listening/event-types.ts';
import { type Target, toTarget } from '../../outbound/address-guard.ts';
import type { Answer } from '../../outbound/sender.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { latestAttempts, withAttempt } from './attempts.ts';
import { type Feed, type LaneHost, type Letter, type Step, webhookIdOf } from './feed.ts';
import { LogFeed } from './log-feed.ts';
import { type Outcome, outcomeOf } from './outcome.ts';
import { obey, type Progress, quietUntil, settle, watermark } from './progress.ts';
import { signedPost, signerFor } from './signing.ts';

interface Route {
  /** Absent when the URL's origin is no longer trusted. */
  target: Target | undefined;
  signer: Webhook;
  previousSigner?: Webhook;
}

/** One subscription's sender: one request in flight, at its own pace. */
export class Lane {
  running = false;
  /** Whether the progress has changed since it was saved. */
  dirty = false;
  /** Why the lane should be removed from the store. */
  retiring: 'done' | 'expired' | undefined;
  /** When it next has something to do; 0 while it has now. */
  idleUntil = 0;
  /** The time of the event that it has been trying to deliver. */
  owedSince: number | undefined;
  /** Whether the store knows it as suspended. */
  savedAsSuspended: boolean;
  private timerAt = Infinity;
  private route: Route | undefined;
  private readonly feed: Feed;

  constructor(
    private readonly host: LaneHost,
    public subscription: Subscription,
    readonly progress: Progress,
  ) {
    this.feed = subscription.name === 'meeting.unread' ? new DoorbellFeed(host) : new LogFeed(host);
    this.savedAsSuspended = progress.suspendedAt !== undefined;
  }

  revise(subscription: Subscription): void {
    this.subscription = subscription;
    this.route = undefined;
    if (this.retiring === 'expired') this.retiring = undefined;
  }

  wake(): void {
    if (!this.running && !this.retiring) void this.run();
  }

  serialize(): string {
    this.progress.attempts = latestAttempts(this.progress.attempts);
    return JSON.stringify(this.progress);
  }

  private async run(): Promise<void> {
    const { host, progress } = this;
    const cursorBefore = progress.cursor;
    this.running = true;
    this.idleUntil = 0;
    try {
      while (host.maySend()) {
        const step = this.next(Date.now());
        if (typeof step === 'number') {
          this.rest(step);
          break;
        }
        await (step instanceof Promise ? step : this.attempt(step));
      }
    } catch (error) {
      // The meeting stays due, so the sweep wakes the lane again.
      logUnforeseen(host.context.log, error, 'a lane stopped');
    }
    this.feed.rest();
    this.running = false;
    if (progress.cursor !== cursorBefore) this.dirty = true;
    host.changed(this.retiring !== undefined);
  }

  private next(now: number): Exclude<Step, 'drained'> {
    const { subscription, progress } = this;
    if (subscription.ended) return this.farewell(subscription.ended, now);
    if (subscription.expiresAt !== undefined && subscription.expiresAt <= now) return this.retire('expired');
    if (progress.farewell) return this.farewell('closed', now);
    if (obey(progress, subscription.orders, now)) this.dirty = true;
    const until = quietUntil(progress, now);
    if (until > now) return until;
    if (progress.gap !== undefined && subscription.terminatedCode) return this.gap(progress.gap);

    const step = this.feed.next(subscription, progress, now);
    if (step === 'drained') return this.farewell('closed', now);
    if (typeof step === 'number' && progress.outage) {
      // What was failing is no longer owed: it was read, or skipped.
      progress.outage = progress.suspendedAt = undefined;
      this.dirty = true;
    }
    return step;
  }

  private rest(until: number): void {
    const { progress, subscription, host } = this;
    this.idleUntil = until;
    if (!progress.outage && progress.held.length === 0) this.owedSince = undefined;
    if (until === this.timerAt) return;
    const kind = progress.bell && !progress.outage ? 'ring' : 'retry';
    host.context.jobs.moveTimer(host.id, subscription.lane, kind, this.timerAt, until);
    this.timerAt = until;
    this.dirty = true;
  }

  private retire(reason: 'done' | 'expired'): number {
    this.retiring = reason;
    return Infinity;
  }

  private notice(type: 'gap' | 'terminated', name: string, fields: object): Letter {
    const { subscription, host } = this;
    const webhookId = webhookIdOf(host.context.vault, subscription, `${subscription.lane}:${name}`, `msg_${type}_`);
    return { webhookId, json: JSON.stringify({ type, ...fields }) };
  }

  private gap(order: number): Letter {
    const done = (): void => {
      this.progress.gap = undefined;
    };
    return {
      ...this.notice('gap', `gap-${order}`, { cursor: toCursor(this.host.id, watermark(this.progress)) }),
      done,
      expendable: true,
    };
  }

  private farewell(reason: NonNullable<Subscription['ended']>, now: number): Letter | number {
    const { progress, subscription } = this;
    const code = subscription.terminatedCode;
    if (!code || reason === 'unsubscribed' || reason === 'expired') return this.retire('done');
    progress.farewell ??= { failures: 0, retryAt: now };
    if (progress.farewell.retryAt > now) return progress.farewell.retryAt;
    if (this.host.context.schedule.isUsedUp(progress.farewell.failures) || this.retiring) return this.retire('done');
    const error = terminationError(code, reason);
    return { ...this.notice('terminated', 'terminated', { error }), done: () => this.retire('done') };
  }

  private async attempt(letter: Letter): Promise<void> {
    const { host, subscription, progress } = this;
    const { socketBudgets } = host.context;
    const budget = progress.failedSince === undefined ? socketBudgets.healthy : socketBudgets.failing;
    if (letter.at !== undefined && progress.held.length === 0) this.owedSince = letter.at;
    const queued = budget.take(subscription.payer);
    try {
      if (queued) {
        await queued;
        if (!host.maySend() || subscription !== this.subscription) return;
      }
      const startedAt = Date.now();
      const answer = await this.post(letter, startedAt);
      const now = Date.now();
      this.record(letter, outcomeOf(answer, now), startedAt, now);
    } finally {
      budget.give(subscription.payer);
    }
  }

  private post({ webhookId, json }: Letter, now: number): Promise<Answer> | Answer {
    const { subscription } = this;
    this.route ??= this.findRoute();
    const { target, signer, previousSigner } = this.route;
    if (!target) return { failure: 'connection_refused' };
    const alsoSigning = now < (subscription.previousSecretUntil ?? 0) ? previousSigner : undefined;
    return this.host.context.sender.send(target, signedPost(subscription.id, webhookId, json, signer, alsoSigning));
  }

  private findRoute(): Route {
    const { vault, trustedOrigins } = this.host.context;
    const { url, guest, sealedSecret, previousSealedSecret } = this.subscription;
    const route: Route = { target: undefined, signer: signerFor(vault.unseal(sealedSecret)) };
    if (previousSealedSecret) route.previousSigner = signerFor(vault.unseal(previousSealedSecret));
    try {
      route.target = toTarget(url, guest ? [] : trustedOrigins);
    } catch {
      // It counts as down, and keeps its place, until the operator trusts the origin again.
    }
    return route;
  }

  private record(letter: Letter, outcome: Outcome, startedAt: number, now: number): void {
    const { host, progress, subscription } = this;
    const { schedule, metrics, log } = host.context;
    const { verdict, status, error } = outcome;
    const durationMs = now - startedAt;
    const givenUp = verdict === 'refused' && letter.expendable;
    const finished = verdict === 'taken' || verdict === 'rejected' || givenUp;

    if (progress.farewell) {
      progress.farewell.failures++;
      const retries = !finished && !schedule.isUsedUp(progress.farewell.failures);
      progress.farewell.retryAt = retries ? schedule.retryAt(progress.farewell.failures, outcome, now) : now;
    } else {
      settle(progress, letter.seq, givenUp ? { verdict: 'rejected' } : outcome, schedule, now);
    }
    if (finished) letter.done?.(now);
    progress.attempts = withAttempt(progress.attempts, startedAt, letter.seq, durationMs, outcome);
    this.dirty = true;
    host.changed(verdict !== 'taken');

    metrics.attempts[verdict]++;
    if (verdict === 'taken') {
      if (letter.at !== undefined) metrics.deliveryLatency.observe((now - letter.at) / 1000);
      return;
    }
    const where = {
      meeting: host.id,
      seat: subscription.seat,
      subscription: subscription.id,
      origin: new URL(subscription.url).origin,
    };
    const what = {
      event: subscription.name,
      seq: letter.seq,
      webhookId: letter.webhookId,
      outcome: verdict,
      status,
      error,
      durationMs,
    };
    log.warn({ ...where, ...what, suspended: progress.suspendedAt !== undefined }, 'a delivery attempt failed');
  }
}
