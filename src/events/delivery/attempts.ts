import { iso } from '../../base/time.ts';
import type { Attempt, FailureCategory } from '../subscriptions/types.ts';
import { categoryOf, isSuccess, type Outcome } from './outcome.ts';

// A lane's latest attempts are one short string, "at,seq,ms,result;" for each, because it is saved with every cursor.
const MOST_CHARS = 600;

export function withAttempt(
  attempts: string,
  at: number,
  seq: number | undefined,
  durationMs: number,
  outcome: Outcome,
): string {
  const longer = `${attempts}${at},${seq ?? ''},${durationMs},${outcome.status ?? outcome.error};`;
  return longer.length > 2 * MOST_CHARS ? latestAttempts(longer) : longer;
}

export function latestAttempts(attempts: string): string {
  return attempts.length > MOST_CHARS
    ? attempts.slice(attempts.indexOf(';', attempts.length - MOST_CHARS) + 1)
    : attempts;
}

/** Newest first. */
export function parseAttempts(attempts: string): Attempt[] {
  return attempts
    .split(';')
    .slice(0, -1)
    .reverse()
    .map((attempt) => {
      const [at, seq, durationMs, result] = attempt.split(',');
      const status = Number(result) || null;
      const ok = status !== null && isSuccess(status);
      const error = status ? categoryOf(status) : (result as FailureCategory);
      return {
        at: iso(Number(at)),
        seq: seq ? Number(seq) : null,
        durationMs: Number(durationMs),
        ok,
        status,
        error: ok ? null : error,
      };
    });
}
