import { HOUR_MS, iso, MINUTE_MS } from '../../base/time.ts';
import type { Interest } from '../../events/stream-kinds.ts';

/** A doorbell's durable state. */
export interface Bell {
  /** How many times it has rung, which names the next ring. */
  count: number;
  /** The log's head at the last ring. */
  rungThrough: number;
  /** For an inbox: each seat that the last ring named, with its meeting's head then. */
  seats?: Record<string, number>;
  reminders: number;
  /** When it rang in the last hour. */
  recent: number[];
  /** When it first saw unread messages that no ring has covered. */
  noticedAt?: number;
}

export interface Unread {
  count: number;
  /** How many of them came after the last ring. */
  newer: number;
}

/** What is unread now. `head` and `seats` are what the bell keeps if it rings. */
export interface Reading extends Unread, Pick<Bell, 'seats'> {
  head: number;
  /** The ring's `data`, which is looked up only for a ring. */
  describe(): Promise<object>;
}

export type ReadUnread = (interest: Interest, owner: string, bell: Bell) => Promise<Reading>;

export const BURST_MS = 1000;
const REMINDERS_MS = [2 * MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS];
const RINGS_AN_HOUR = 25;
/** Five more an hour, which keeps a chat app under its 30 runs. */
const SLOW_GAP_MS = 12 * MINUTE_MS;

export const newBell = (): Bell => ({ count: 0, rungThrough: 0, reminders: 0, recent: [] });

/** When to ring next; `Infinity` for not until something changes. A closed meeting gets no reminders. */
export function nextRingAt(bell: Bell, { count, newer }: Unread, closed: boolean, now: number): number {
  const reminderMs = closed ? undefined : REMINDERS_MS[bell.reminders];
  const isNews = newer > 0 && (newer === count || reminderMs === undefined);
  bell.noticedAt = isNews ? (bell.noticedAt ?? now) : undefined;
  if (count === 0) return Infinity;

  const lastAt = bell.recent.at(-1) ?? 0;
  const dueAt = bell.noticedAt === undefined ? lastAt + (reminderMs ?? Infinity) : bell.noticedAt + BURST_MS;
  const slowUntil = (bell.recent.at(-RINGS_AN_HOUR) ?? -Infinity) + HOUR_MS;
  return Math.max(dueAt, Math.min(slowUntil, lastAt + SLOW_GAP_MS));
}

export function recordRing(bell: Bell, head: number, now: number, seats?: Bell['seats']): void {
  bell.count++;
  bell.rungThrough = head;
  bell.seats = seats;
  bell.reminders = bell.noticedAt === undefined ? bell.reminders + 1 : 0;
  bell.noticedAt = undefined;
  bell.recent = [...bell.recent, now].slice(-RINGS_AN_HOUR);
}

/** A ring's timestamp is the time at which it fell due, which is the same for each attempt. */
export function ringJson(eventId: string, { name }: Interest, dueAt: number, data: object): string {
  return JSON.stringify({ eventId, name, timestamp: iso(dueAt), data, cursor: null });
}
