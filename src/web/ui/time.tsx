import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export const dayOf = (at: string): string => day.format(new Date(at));
export const momentOf = (at: string): string => moment.format(new Date(at));

export function Clock({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={momentOf(at)}>
      {clock.format(new Date(at))}
    </time>
  );
}

function distanceTo(at: string, ahead: boolean): string {
  const seconds = (Date.parse(at) - Date.now()) / 1000;
  if (ahead && seconds <= 0) return 'now';
  if (!ahead && seconds > -60) return 'just now';
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? ['second', 1];
  return relative.format(ahead ? Math.round(seconds / length) || 1 : Math.trunc(seconds / length), unit);
}

/** "5m ago", or with `ahead`, "in 30s". It keeps itself up to date. */
export function When({ at, ahead = false }: { at: string; ahead?: boolean }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), ahead ? 1000 : 20_000);
    return () => clearInterval(timer);
  }, [ahead]);
  return (
    <time dateTime={at} title={momentOf(at)}>
      {distanceTo(at, ahead)}
    </time>
  );
}
