import type { Subscription } from '../subscriptions/types.ts';
import { terminationError, toCursor } from '../wire.ts';
import { type Delivery, type LaneHost, webhookIdOf } from './feed.ts';
import { isFinal } from './outcome.ts';
import { type Progress, type Retry, watermarkOf } from './progress.ts';

// A notice tells the subscriber about its subscription. Each is retried by itself, apart from the events.

interface Notice {
  type: 'gap' | 'terminated';
  /** Tells it from the lane's other notices. */
  occasion: string;
  fields: object;
  retry: Retry;
  done(): void;
}

function deliveryOf({ context }: LaneHost, subscription: Subscription, notice: Notice): Delivery {
  const { type, occasion, fields, retry } = notice;
  return {
    webhookId: webhookIdOf(context.vault, subscription, `${subscription.lane}:${occasion}`, `msg_${type}_`),
    body: Buffer.from(JSON.stringify({ type, ...fields })),
    record(outcome, now) {
      if (isFinal(outcome)) notice.done();
      else retry.retryAt = context.schedule.retryAt(++retry.failures, outcome, now);
    },
  };
}

/** The `gap` to send now, or the time at which one is due. It is retried until the endpoint has it. */
export function nextGap(
  host: LaneHost,
  subscription: Subscription,
  progress: Progress,
  now: number,
): Delivery | number {
  if (!subscription.terminatedCode) progress.gap = undefined;
  const { gap } = progress;
  if (!gap || gap.retryAt > now) return gap?.retryAt ?? Infinity;
  return deliveryOf(host, subscription, {
    type: 'gap',
    occasion: `gap-${gap.action}`,
    fields: { cursor: toCursor(host.id, watermarkOf(progress), now) },
    retry: gap,
    done() {
      progress.gap = undefined;
    },
  });
}

/** The `terminated` to send now, or the time at which it is due, or nothing once it is sent or given up. */
export function nextTermination(
  host: LaneHost,
  subscription: Subscription,
  progress: Progress,
  reason: string,
  now: number,
): Delivery | number | undefined {
  const { streamKinds, schedule } = host.context;
  const code = subscription.terminatedCode;
  if (!code || reason === 'unsubscribed') return undefined;
  progress.termination ??= { failures: 0, retryAt: now };
  const { termination } = progress;
  if (termination.done || schedule.isUsedUp(termination.failures)) return undefined;
  if (termination.retryAt > now) return termination.retryAt;
  return deliveryOf(host, subscription, {
    type: 'terminated',
    occasion: 'terminated',
    fields: { error: terminationError(code, streamKinds.of(host.id).endReasons[reason]) },
    retry: termination,
    done() {
      termination.done = true;
    },
  });
}
