import type { OutgoingHttpHeaders } from 'node:http';
import { EarshotError, type ErrorCode } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { explain } from '../redis/failures.ts';
import { type Response, sendJson } from './router.ts';

const STATUSES: Record<ErrorCode, number> = {
  invalid_argument: 400,
  unsupported: 400,
  unauthorized: 401,
  forbidden: 403,
  not_seated: 403,
  not_found: 404,
  conflict: 409,
  meeting_paused: 409,
  meeting_closed: 409,
  idempotency_conflict: 409,
  limit_reached: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  callback_failed: 502,
  unavailable: 503,
};

export function httpShapeOf({ code, details }: EarshotError): { status: number; headers: OutgoingHttpHeaders } {
  const headers: OutgoingHttpHeaders = {};
  if (code === 'unauthorized') headers['www-authenticate'] = String(details?.challenge ?? 'Bearer');
  if (code === 'rate_limited' || code === 'unavailable')
    headers['retry-after'] = String(Math.ceil(Number(details?.retryAfterMs ?? 1000) / 1000));
  return { status: STATUSES[code], headers };
}

export function sendError(response: Response, thrown: unknown, log: Log): void {
  const error =
    thrown instanceof URIError
      ? new EarshotError('invalid_argument', 'The path is not validly percent-encoded.')
      : explain(thrown, log);
  // Cutting the connection is the only way left to say that what was sent is not whole.
  if (response.headersSent) return void response.destroy();
  const { status, headers } = httpShapeOf(error);
  sendJson(response, status, error, headers);
}
