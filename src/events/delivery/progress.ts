import { DAY_MS, iso, isoOrNull } from '../../base/time.ts';
import type { Bell } from '../../meetings/listening/ringing.ts';
import { asList } from '../../meetings/scripts.ts';
import type { DeliveryStatus, FailureCategory, Order } from '../subscriptions/types.ts';
import type { Outcome, RetrySchedule } from './outcome.ts';

export interface Retry {
  failures: number;
  retryAt: number;
}

/** An event that the endpoint refused and that is still owed. */
export interface Held extends Retry {
  seq: number;
  /** Whether the endpoint has taken a later event. */
  overtaken?: boolean;
}

/** A lane's durable state. Every event at or before `cursor` is delivered, dropped, or in one of the three lists. */
export interface Progress {
  cursor: number;
  held: Held[];
  dead: number[];
  replaying: number[];
  /** Set while the endpoint is down. Nothing is sent before its `retryAt`. */
  outage?: Retry & { seq?: number; throttled?: boolean };
  suspendedAt?: number;
  failedSince?: number;
  lastError?: FailureCategory;
  lastDeliveryAt?: number;
  /** The order that skipped events which the subscriber has not been told about. */
  gap?: number;
  farewell?: Retry;
  bell?: Bell;
  lastOrder: number;
  attempts: string;
}

const MOST_HELD = 10;
const MOST_DEAD_LETTERS = 1000;
const PROBE_FOR_MS = DAY_MS;

export function parseProgress(json: string): Progress {
  return { held: [], dead: [], replaying: [], lastOrder: 0, attempts: '', ...JSON.parse(json) };
}

/** The cursor that is safe to give out once `sending` is taken: it passes nothing else that is still owed. */
export function watermark({ cursor, held }: Progress, sending = 0): number {
  const owed = held[0]?.seq === sending ? held[1] : held[0];
  return owed ? owed.seq - 1 : Math.max(cursor, sending);
}

/** Before this time nothing is sent. A lane that has been probed for a day waits for a refresh or the manager. */
export function quietUntil({ outage, suspendedAt }: Progress, now: number): number {
  if (suspendedAt !== undefined && Math.max(now, outage?.retryAt ?? 0) - suspendedAt > PROBE_FOR_MS) return Infinity;
  return outage?.retryAt ?? 0;
}

/** The held events that have a retry coming. An endpoint that is down, or takes none, is probed with the oldest only. */
export function retriable({ held, outage, suspendedAt }: Progress, schedule: RetrySchedule): Held[] {
  if (outage) return held.slice(0, 1);
  return held.filter((event, index) => index === 0 || suspendedAt === undefined || !schedule.isUsedUp(event.failures));
}

export function mayOvertake({ held, outage }: Progress, schedule: RetrySchedule): boolean {
  if (held.length === 0) return true;
  return !outage && held.length < MOST_HELD && !held.some(({ failures }) => schedule.holdsBack(failures));
}

/** Records an attempt. `seq` is absent for a ring or a notice, whose every failure counts as the endpoint being down. */
export function settle(
  progress: Progress,
  seq: number | undefined,
  outcome: Outcome,
  schedule: RetrySchedule,
  now: number,
): void {
  if (outcome.verdict === 'taken' || outcome.verdict === 'rejected') {
    if (outcome.verdict === 'taken') progress.lastDeliveryAt = now;
    if (seq !== undefined) release(progress, seq, schedule, now);
    progress.outage = undefined;
    progress.suspendedAt = undefined;
    if (progress.held.length === 0) progress.failedSince = progress.lastError = undefined;
    return;
  }
  progress.lastError = outcome.error;
  progress.failedSince ??= now;
  if (outcome.verdict === 'refused' && seq !== undefined) {
    progress.outage = undefined;
    hold(progress, seq, outcome, schedule, now);
    return;
  }
  const failures = (progress.outage?.failures ?? 0) + 1;
  progress.outage = {
    failures,
    retryAt: schedule.retryAt(failures, outcome, now),
    seq,
    throttled: outcome.retryAfterMs !== undefined,
  };
  if (schedule.isUsedUp(failures)) progress.suspendedAt ??= now;
}

function release(progress: Progress, seq: number, schedule: RetrySchedule, now: number): void {
  if (seq > progress.cursor) progress.cursor = seq;
  else if (progress.replaying[0] === seq) progress.replaying.shift();
  if (progress.held.length === 0) return;
  const tookNone = progress.held.length > 1 && !progress.held.some(({ overtaken }) => overtaken);
  progress.held = progress.held.filter((event) => event.seq !== seq);
  for (const event of progress.held) {
    // The endpoint may just have been mended, so nothing dies on the strength of failures from before.
    if (tookNone || (schedule.isUsedUp(event.failures) && !event.overtaken))
      event.retryAt = Math.min(event.retryAt, now);
    if (event.seq < seq) event.overtaken = true;
  }
}

function hold(progress: Progress, seq: number, outcome: Outcome, schedule: RetrySchedule, now: number): void {
  if (progress.replaying[0] === seq) {
    progress.replaying.shift();
    bury(progress, seq);
    return;
  }
  let event = progress.held.find((held) => held.seq === seq);
  if (!event) {
    event = { seq, failures: 0, retryAt: 0 };
    progress.held.push(event);
    progress.cursor = seq;
  }
  event.failures++;
  event.retryAt = schedule.retryAt(event.failures, outcome, now);
  if (!schedule.isUsedUp(event.failures)) return;
  if (event.overtaken && progress.dead.length + progress.replaying.length < MOST_DEAD_LETTERS) {
    progress.held = progress.held.filter((held) => held !== event);
    bury(progress, seq);
  } else {
    progress.suspendedAt ??= now;
  }
}

const ascending = (a: number, b: number): number => a - b;

function bury(progress: Progress, seq: number): void {
  progress.dead = [...progress.dead, seq].sort(ascending);
  if (progress.held.length === 0) progress.failedSince = undefined;
}

/** The events that are being retried, oldest first. */
export function failingSeqs({ held, outage }: Progress): number[] {
  return [...new Set([...held.map(({ seq }) => seq), ...(outage?.seq === undefined ? [] : [outage.seq])])].sort(
    ascending,
  );
}

/** Carries out the orders that this progress has not seen, and says whether there were any. */
export function obey(progress: Progress, orders: Order[], now: number): boolean {
  const before = progress.lastOrder;
  for (const { number, action, seqs } of asList(orders)) {
    if (number <= progress.lastOrder) continue;
    progress.lastOrder = number;
    const named = new Set(asList(seqs));
    if (action === 'refresh') refresh(progress, now);
    else if (action === 'replay') replay(progress, named, now);
    else skip(progress, named, number, now);
  }
  return progress.lastOrder !== before;
}

function resume(progress: Progress, now: number): void {
  progress.suspendedAt = undefined;
  if (progress.outage) progress.outage = { failures: 0, retryAt: now, seq: progress.outage.seq };
  for (const event of progress.held) event.retryAt = now;
}

/** A refresh shows that the subscriber is alive, but does not overrule its endpoint's `Retry-After`. */
function refresh(progress: Progress, now: number): void {
  const { outage, suspendedAt } = progress;
  if (outage?.throttled && outage.retryAt > now) progress.suspendedAt = undefined;
  else if (suspendedAt !== undefined) resume(progress, now);
  else if (outage) outage.retryAt = now;
}

function replay(progress: Progress, named: Set<number>, now: number): void {
  progress.replaying = [...progress.replaying, ...progress.dead.filter((seq) => named.has(seq))].sort(ascending);
  progress.dead = progress.dead.filter((seq) => !named.has(seq));
  resume(progress, now);
}

function skip(progress: Progress, named: Set<number>, order: number, now: number): void {
  const wasFailing = failingSeqs(progress).some((seq) => named.has(seq));
  const stuck = progress.outage?.seq;
  if (stuck !== undefined && named.has(stuck)) {
    progress.cursor = Math.max(progress.cursor, stuck);
    progress.outage = undefined;
  }
  progress.held = progress.held.filter(({ seq }) => !named.has(seq));
  progress.dead = progress.dead.filter((seq) => !named.has(seq));
  progress.replaying = progress.replaying.filter((seq) => !named.has(seq));
  if (!wasFailing) return;
  progress.gap = order;
  resume(progress, now);
}

export function deliveryStatus(progress: Progress, now: number): DeliveryStatus {
  const { suspendedAt, lastDeliveryAt, lastError, failedSince, outage } = progress;
  return {
    active: suspendedAt === undefined,
    lastDeliveryAt: isoOrNull(lastDeliveryAt),
    lastError: lastError ?? null,
    ...(failedSince !== undefined && { failedSince: iso(failedSince) }),
    ...(outage?.throttled && outage.retryAt > now && { throttled: true, retryAfterMs: outage.retryAt - now }),
  };
}
