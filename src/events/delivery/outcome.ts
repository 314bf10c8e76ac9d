import { clamp, HOUR_MS } from '../../base/time.ts';
import type { Answer } from '../../outbound/sender.ts';
import type { FailureCategory } from '../subscriptions/types.ts';

/**
 * `delivered`: a 2xx. `rejected`: the endpoint will never want this event. `down`: it can accept nothing now.
 * `failed`: any other answer, which may be about this event alone.
 */
export type Verdict = 'delivered' | 'rejected' | 'down' | 'failed';

/** The released names of the verdicts, in metrics and log lines. */
export const OUTCOME_LABELS = { delivered: 'taken', rejected: 'rejected', down: 'down', failed: 'refused' } as const;

export interface Outcome {
  verdict: Verdict;
  status?: number;
  error?: FailureCategory;
  retryAfterMs?: number;
  /** The failure cannot be this event's fault, so no other event would fare better. */
  concernsEveryEvent?: boolean;
  /** No request was made, because the address rules no longer allow the URL. */
  blocked?: boolean;
}

/** The specification has no category for it, so the subscriber is told the nearest. */
export const BLOCKED: Outcome = {
  verdict: 'down',
  error: 'connection_refused',
  concernsEveryEvent: true,
  blocked: true,
};

/** Whether the endpoint has answered for good, so that no retry follows. */
export const isFinal = ({ verdict }: Outcome): boolean => verdict === 'delivered' || verdict === 'rejected';

const VERDICTS: Record<number, Verdict> = {
  410: 'rejected',
  413: 'rejected',
  429: 'down',
  502: 'down',
  503: 'down',
  504: 'down',
};

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;
export const categoryOf = (status: number): FailureCategory => (status >= 500 ? 'http_5xx' : 'http_4xx');

export function outcomeOf(answer: Answer, now: number): Outcome {
  if (answer.failure) return { verdict: 'down', error: answer.failure, concernsEveryEvent: !answer.sent };
  const { status, headers } = answer;
  if (isSuccess(status)) return { verdict: 'delivered', status };
  const retryAfterMs = retryAfter(headers['retry-after'], now);
  const concernsEveryEvent = status === 429 || retryAfterMs !== undefined;
  return { verdict: VERDICTS[status] ?? 'failed', status, error: categoryOf(status), retryAfterMs, concernsEveryEvent };
}

function retryAfter(header: unknown, now: number): number | undefined {
  if (typeof header !== 'string') return undefined;
  const ms = /^\s*\d+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return ms > 0 ? clamp(ms, 0, HOUR_MS) : undefined;
}

const JITTER = 0.2;

export class RetrySchedule {
  constructor(private readonly delaysMs: number[]) {}

  isUsedUp(failures: number): boolean {
    return failures > this.delaysMs.length;
  }

  /** Past the last wait, that wait repeats. */
  retryAt(failures: number, { retryAfterMs = 0 }: Outcome, now: number): number {
    const delayMs = this.delaysMs[Math.min(failures, this.delaysMs.length) - 1] ?? 0;
    return now + Math.max(retryAfterMs, Math.round(delayMs * (1 + Math.random() * JITTER)));
  }

  /** Whether an event that has failed this often still keeps later ones waiting. */
  blocksLaterEvents(failures: number): boolean {
    return failures <= Math.min(2, this.delaysMs.length);
  }
}
