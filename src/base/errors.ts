export type ErrorCode =
  | 'invalid_argument'
  | 'unauthorized'
  | 'forbidden'
  | 'not_found'
  | 'not_seated'
  | 'conflict'
  | 'meeting_paused'
  | 'meeting_closed'
  | 'idempotency_conflict'
  | 'too_large'
  | 'limit_reached'
  | 'rate_limited'
  | 'unsupported'
  | 'callback_failed'
  | 'unavailable'
  | 'internal';

/** A failure whose message is safe to show to the caller, and says how to mend it. */
export class EarshotError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details?: Record<string, unknown>,
  ) {
    super(message);
  }

  toJSON(): { error: { code: ErrorCode; message: string } } {
    return { error: { code: this.code, message: this.message } };
  }
}

/** A failure that the operator has to mend. The command line prints it as one line. */
export class SetupError extends Error {}

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || errnoOf(error) || error.name : String(error);
}
