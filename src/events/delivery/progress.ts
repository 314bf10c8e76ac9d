import type { EventType } from '../stream-kinds.ts';
import type { FailureCategory, Subscription } from '../subscriptions/types.ts';
import type { RetrySchedule } from './outcome.ts';

export interface Retry {
  failures: number;
  retryAt: number;
}

/** An event that has failed and is still owed. */
export interface FailedEvent {
  seq: number;
  failures: number;
  /** Absent while it waits for an older event that keeps failing too, so that a recovery is in order. */
  retryAt?: number;
  /** Whether the endpoint has accepted a later event. */
  overtaken?: boolean;
}

/** The endpoint is down. It is probed with the oldest event at `retryAt`, and gets nothing else. */
export interface Outage extends Retry {
  /** The event of the last probe. */
  seq?: number;
  throttled?: boolean;
  /** Until then, one other event may follow a failed probe, in case the probe's own event is the trouble. */
  followUpUntil?: number;
}

/** A lane's durable state. Every event at or before `cursor` is delivered, skipped, or in one of the three lists. */
export interface Progress {
  cursor: number;
  /** `watermarkOf` as it was last saved, for Lua. */
  watermark: number;
  /** Events after the cursor that are done, in a lane that has several requests in flight. */
  ahead?: number[];
  retries: FailedEvent[];
  deadLetters: number[];
  replaying: number[];
  /** Rejected events that are no entries of the log, or that found the list of dead letters full. */
  unlistedDeadLetters?: number;
  outage?: Outage;
  /** Set while new events are not sent, and every attempt at the old ones has failed. */
  suspendedAt?: number;
  /** Set while the address rules do not allow the URL, whether or not anything has been tried. */
  blocked?: true;
  failedSince?: number;
  lastError?: FailureCategory;
  lastDeliveryAt?: number;
  /** The notices that are owed to the subscriber. A gap is named by the action that skipped its events. */
  gap?: Retry & { action: number };
  termination?: Retry & { done?: boolean };
  /** How many events were undelivered when the subscription expired. */
  missed?: number;
  /** The durable state of an event type's own feed. */
  feed?: unknown;
  lastAction: number;
  attempts: string;
}

export const MOST_RETRIES = 10;

export const ascending = (a: number, b: number): number => a - b;

export function parseProgress(json: string): Progress {
  return { retries: [], deadLetters: [], replaying: [], lastAction: 0, attempts: '', ...JSON.parse(json) };
}

/** The position that is safe to give out once `sending` is accepted: it passes nothing else that is still owed. */
export function watermarkOf({ cursor, retries }: Progress, sending = 0): number {
  const owed = retries[0]?.seq === sending ? retries[1] : retries[0];
  return owed ? owed.seq - 1 : Math.max(cursor, sending);
}

/** Before this time nothing is sent. */
export function quietUntil({ outage }: Progress, now: number): number {
  return outage && (outage.followUpUntil ?? 0) <= now ? outage.retryAt : 0;
}

/** The oldest event never waits for another. */
const dueAt = ({ retryAt }: FailedEvent, index: number): number => retryAt ?? (index === 0 ? 0 : Infinity);

export function nextRetryAt({ outage, retries }: Progress): number {
  return outage?.retryAt ?? Math.min(...retries.map(dueAt));
}

export function leastTried(events: FailedEvent[]): FailedEvent | undefined {
  return events.toSorted((a, b) => a.failures - b.failures)[0];
}

/** The `seq` to send now, if any. `fresh` is the first event after the cursor. */
export function chooseNext(
  progress: Progress,
  fresh: number | undefined,
  schedule: RetrySchedule,
  now: number,
): number | undefined {
  const { retries, replaying, outage } = progress;
  if (!outage && retries.length === 0) return replaying[0] ?? fresh;

  const freshIfRoom = retries.length < MOST_RETRIES ? fresh : undefined;
  if (!outage) {
    const due = retries.find((event, index) => dueAt(event, index) <= now);
    const mustWait = retries.some(({ failures }) => schedule.blocksLaterEvents(failures));
    return due?.seq ?? replaying[0] ?? (mustWait ? undefined : freshIfRoom);
  }
  if ((outage.followUpUntil ?? 0) > now) {
    // In order, and each with all of its attempts, so that only events that keep failing are ever overtaken.
    const others = retries.slice(1);
    const followUp =
      others.find(({ failures }) => !schedule.isUsedUp(failures))?.seq ?? freshIfRoom ?? leastTried(others)?.seq;
    if (followUp !== undefined) return followUp;
  }
  return outage.retryAt <= now ? (retries[0]?.seq ?? replaying[0] ?? fresh) : undefined;
}

/** The events that are being retried, oldest first. */
export function failingSeqs({ retries, outage }: Progress): number[] {
  const seqs = new Set(retries.map(({ seq }) => seq));
  if (outage?.seq !== undefined) seqs.add(outage.seq);
  return [...seqs].sort(ascending);
}

/** The progress of a lane that has ended: what it was replaying is a dead letter again. */
export function afterEnd(progress: Progress): Progress {
  return { ...progress, deadLetters: [...progress.deadLetters, ...progress.replaying].sort(ascending), replaying: [] };
}

/** Every event that is owed and is no dead letter. */
export async function countUndelivered(
  type: EventType,
  subscription: Subscription,
  progress: Progress,
): Promise<number> {
  const later = await type.backlog(subscription, subscription.owner, progress.cursor);
  return later - (progress.ahead?.length ?? 0) + progress.retries.length + progress.replaying.length;
}
