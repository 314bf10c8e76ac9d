import { EarshotError } from '../../base/errors.ts';
import { iso } from '../../base/time.ts';
import { type Entry, isAddressedTo, toMessage, wakes } from '../messages/entries.ts';
import type { Only } from '../types.ts';

export type LogEventName = 'meeting.message' | 'meeting.participant';
export type EventName = LogEventName | 'meeting.unread';

/** What one seat listens for. */
export interface Interest<Name extends EventName = EventName> {
  name: Name;
  seat: string;
  only?: Only;
}

/** Why a listener will hear no more. */
export type EndReason = 'left' | 'removed' | 'revoked' | 'moved' | 'deleted' | 'closed';

const END_REASONS: Record<EndReason, string> = {
  left: 'The seat left the meeting.',
  removed: 'The manager removed the seat.',
  revoked: 'The credential was revoked.',
  moved: 'Another credential took up the seat.',
  deleted: 'The meeting was deleted.',
  closed: 'The meeting was closed.',
};

export function terminationError(code: number, reason: EndReason): object {
  return { code, message: 'Forbidden', data: { reason: END_REASONS[reason] } };
}

const ANNOUNCED_CHANGES = new Set(['joined', 'left', 'removed']);

export function isEventFor(entry: Entry, { name, seat, only }: Interest): boolean {
  if (name !== 'meeting.participant') return wakes(entry, seat, only);
  return entry.type === 'participant' && entry.seat !== seat && ANNOUNCED_CHANGES.has(entry.change);
}

/** The parts of an event that every listener shares, encoded once for all of them. */
const sharedJson = new WeakMap<Entry, { timestamp: string; subject: string }>();

/**
 * An event as JSON, the same in every delivery mode. Built by hand because it is the hot path: every part but the
 * shared one is an id that needs no escaping.
 */
export function eventJson(
  entry: Entry,
  meetingId: string,
  { name, seat }: Interest,
  eventId: string,
  cursor?: string,
): string {
  let shared = sharedJson.get(entry);
  if (!shared) {
    const subject =
      entry.type === 'message' ? { message: toMessage(entry) } : { name: entry.name, change: entry.change };
    shared = { timestamp: iso(entry.at), subject: JSON.stringify(subject).slice(1, -1) };
    sharedJson.set(entry, shared);
  }
  const addressed = entry.type === 'message' ? `,"addressedToYou":${isAddressedTo(entry, seat)}` : '';
  const data = `{"meeting":"${meetingId}","seat":"${seat}",${shared.subject}${addressed}}`;
  return `{"eventId":"${eventId}","name":"${name}","timestamp":"${shared.timestamp}","data":${data}${cursor ? `,"cursor":"${cursor}"` : ''}}`;
}

export function toCursor(meetingId: string, position: number): string {
  return `${meetingId}-${position}`;
}

export function positionOf(cursor: string | null | undefined, meetingId: string): number | undefined {
  if (cursor === null || cursor === undefined) return undefined;
  const [, meeting, position] = /^(\w+)-(\d{1,9})$/.exec(cursor.trim()) ?? [];
  if (meeting === meetingId) return Number(position);
  throw new EarshotError(
    'invalid_argument',
    "cursor is not one of this meeting's. Pass one that Earshot returned, or null to start from now.",
  );
}
