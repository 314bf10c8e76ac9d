import { EarshotError } from '../base/errors.ts';
import { iso } from '../base/time.ts';
import type { Entry } from './log/entries.ts';
import type { EventType, Interest } from './stream-kinds.ts';

/** A place in a log. */
export interface Cursor {
  position: number;
  /**
   * A time by which the entry at `position` had been appended. If the entry that is there now is younger, the store
   * has been put back to an earlier state since. Without it, only the position is checked.
   */
  at?: number;
}

export function toCursor(streamId: string, position: number, at?: number): string {
  return at ? `${streamId}-${at.toString(36)}-${position}` : `${streamId}-${position}`;
}

export function parseCursor(cursor: string | null | undefined, streamId: string): Cursor | undefined {
  if (cursor === null || cursor === undefined) return undefined;
  const [, stream, at, position] = /^(\w+)(?:-([0-9a-z]{8,9}))?-(\d{1,9})$/.exec(cursor.trim()) ?? [];
  if (stream === streamId) return { position: Number(position), at: at ? Number.parseInt(at, 36) : undefined };
  throw new EarshotError(
    'invalid_argument',
    'cursor is not one of these events. Pass one that Earshot returned for them, or null to start from now.',
  );
}

/**
 * An event as JSON, the same in every delivery mode. It is built by hand because this is the hot path, and every part
 * but `data` is an id or a time that needs no escaping.
 */
export function eventJson(entry: Entry, type: EventType, interest: Interest, eventId: string, cursor?: string): string {
  entry.timestamp ??= iso(entry.at);
  const data = type.data(entry, interest);
  return `{"eventId":"${eventId}","name":"${interest.name}","timestamp":"${entry.timestamp}","data":${data}${cursor ? `,"cursor":"${cursor}"` : ''}}`;
}

/** The `error` of a `terminated`. */
export function terminationError(code: number, reason: string | undefined): object {
  return { code, message: 'Forbidden', data: { reason } };
}
