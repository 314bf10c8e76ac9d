import { asList } from '../../redis/commands.ts';
import type { Action } from '../subscriptions/types.ts';
import { afterEnd, ascending, failingSeqs, type Progress } from './progress.ts';

/** Applies the actions that this progress has not seen, and says whether there were any. */
export function applyActions(progress: Progress, actions: Action[], now: number): boolean {
  const before = progress.lastAction;
  for (const { number, type, seqs } of asList(actions)) {
    if (number <= progress.lastAction) continue;
    progress.lastAction = number;
    const named = new Set(asList(seqs));
    if (type === 'refresh') refresh(progress, now);
    else if (type === 'replay') replay(progress, named, now);
    else if (type === 'revive') revive(progress);
    else skip(progress, named, number, now);
  }
  return progress.lastAction !== before;
}

function retryNow(progress: Progress, now: number): void {
  progress.suspendedAt = undefined;
  if (progress.outage) progress.outage = { failures: 0, retryAt: now, seq: progress.outage.seq };
  if (progress.gap) progress.gap.retryAt = now;
  for (const event of progress.retries) event.retryAt = now;
}

/** A refresh shows that the subscriber is alive, but does not overrule its endpoint's `Retry-After`. */
function refresh(progress: Progress, now: number): void {
  const { outage, suspendedAt, retries } = progress;
  if (outage?.throttled && outage.retryAt > now) progress.suspendedAt = undefined;
  else if (suspendedAt !== undefined) retryNow(progress, now);
  else if (outage) outage.retryAt = now;
  else if (retries[0]) retries[0].retryAt = now;
}

/** A lane that comes back from the archive does not go on with a replay that ran out of time. */
function revive(progress: Progress): void {
  Object.assign(progress, afterEnd(progress));
  progress.outage = progress.suspendedAt = progress.failedSince = progress.lastError = undefined;
}

function replay(progress: Progress, named: Set<number>, now: number): void {
  progress.replaying = [...progress.replaying, ...progress.deadLetters.filter((seq) => named.has(seq))].sort(ascending);
  progress.deadLetters = progress.deadLetters.filter((seq) => !named.has(seq));
  retryNow(progress, now);
}

function skip(progress: Progress, named: Set<number>, action: number, now: number): void {
  const wasFailing = failingSeqs(progress).some((seq) => named.has(seq));
  const probed = progress.outage?.seq;
  if (probed !== undefined && named.has(probed)) {
    progress.cursor = Math.max(progress.cursor, probed);
    progress.outage = undefined;
  }
  progress.retries = progress.retries.filter(({ seq }) => !named.has(seq));
  progress.deadLetters = progress.deadLetters.filter((seq) => !named.has(seq));
  progress.replaying = progress.replaying.filter((seq) => !named.has(seq));
  if (progress.deadLetters.length === 0) progress.unlistedDeadLetters = undefined;
  if (!wasFailing) return;
  progress.gap = { action, failures: 0, retryAt: now };
  retryNow(progress, now);
}
