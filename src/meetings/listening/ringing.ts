import { HOUR_MS, MINUTE_MS } from '../../base/time.ts';

/** A doorbell's durable state. */
export interface Bell {
  /** How many times it has rung, which names the next ring. */
  count: number;
  /** The log's head at the last ring. */
  rungThrough: number;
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

const BURST_MS = 1000;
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

export function recordRing(bell: Bell, head: number, now: number): void {
  bell.count++;
  bell.rungThrough = head;
  bell.reminders = bell.noticedAt === undefined ? bell.reminders + 1 : 0;
  bell.noticedAt = undefined;
  bell.recent = [...bell.recent, now].slice(-RINGS_AN_HOUR);
}
