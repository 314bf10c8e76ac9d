import { EarshotError, messageOf } from '../base/errors.ts';
import { errorFields, type Log } from '../base/log.ts';

// ioredis gives most of these no class or code of their own.
const FULL = /\b(OOM|MISCONF|EXECABORT)\b/;
const AWAY =
  /\b(LOADING|READONLY|CLUSTERDOWN|TRYAGAIN|MASTERDOWN|NOREPLICAS|BUSY|ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT)\b|enableOfflineQueue|Connection is closed|max retries per request|Socket timeout|Command aborted|Too many Cluster redirections|slots cache|startup nodes|Cluster is/;

export function redisTrouble(error: unknown): 'full' | 'away' | undefined {
  const message = messageOf(error);
  if (FULL.test(message)) return 'full';
  return AWAY.test(message) ? 'away' : undefined;
}

/** For work in the background, which tries again by itself after a refusal or an outage. */
export function logUnforeseen(log: Log, error: unknown, what: string): void {
  if (!(error instanceof EarshotError || redisTrouble(error))) log.error(errorFields(error), what);
}

/** What a caller is told about any failure. One that nobody foresaw is logged and reveals nothing. */
export function explain(error: unknown, log: Log): EarshotError {
  if (error instanceof EarshotError) return error;
  const trouble = redisTrouble(error);
  if (trouble) {
    const cause = trouble === 'full' ? 'is out of memory or disk' : 'is not answering';
    return new EarshotError(
      'unavailable',
      `Earshot's Redis ${cause}. Try again shortly; an idempotencyKey makes repeating a send safe.`,
      { retryable: true },
    );
  }
  log.error(errorFields(error), 'unexpected failure');
  return new EarshotError('internal', "Earshot failed unexpectedly. The cause is in the server's log.");
}
