import { iso, isoOrNull } from '../../base/time.ts';
import type { Progress } from '../delivery/progress.ts';
import type { DeliveryStatus, Health } from './types.ts';

/** A subscription is behind when an event has waited this long for it, or so many are waiting. */
export const BEHIND = { afterMs: 5000, events: 100 };

/** What is known of a subscription beside its progress. */
export interface Circumstances {
  ended: boolean;
  /** The address rules no longer allow its URL. */
  blocked: boolean;
  /** How many entries of the log wait to be sent to it. */
  waiting: number;
  /** For how long the oldest of them has, or its stream has had no worker. */
  waitingMs: number;
}

/** Whether a new event would be sent. This is also what makes a subscription count as listening. */
export const isActive = ({ suspendedAt, blocked }: Progress): boolean => suspendedAt === undefined && !blocked;

/** The one verdict that the API, the page and the command line show. The first that fits is the one given. */
export function healthOf(progress: Progress, { ended, blocked, waiting, waitingMs }: Circumstances): Health {
  if (ended) return 'ended';
  if (blocked) return 'blocked';
  if (!isActive(progress)) return 'suspended';
  if (progress.outage || progress.retries.length > 0 || progress.gap?.failures) return 'retrying';
  if (waiting >= BEHIND.events || waitingMs >= BEHIND.afterMs) return 'behind';
  return progress.deadLetters.length > 0 || progress.unlistedDeadLetters ? 'dead_letters' : 'healthy';
}

/** What the subscriber itself is told. */
export function deliveryStatus(progress: Progress, now: number): DeliveryStatus {
  const { lastDeliveryAt, lastError, failedSince, outage } = progress;
  return {
    active: isActive(progress),
    lastDeliveryAt: isoOrNull(lastDeliveryAt),
    lastError: lastError ?? null,
    ...(failedSince !== undefined && { failedSince: iso(failedSince) }),
    ...(outage?.throttled && outage.retryAt > now && { throttled: true, retryAfterMs: outage.retryAt - now }),
  };
}
