import { DAY_MS } from './time.ts';

/** A smaller difference from the store's clock is noise in measuring it. */
const TOLERATED_DIFFERENCE_MS = 250;
/** After a step back, `now` runs at this pace until the store's time has caught up with it. */
const CATCH_UP_PACE = 0.9;
/** A larger step back corrects a clock that was plainly wrong, and is followed at once. */
const LARGEST_ABSORBED_STEP_MS = DAY_MS;

/** Added to the monotonic clock, so that a step of this machine's wall clock changes nothing. */
let offsetMs = Date.now() - performance.now();
let latest = 0;
let latestTick = 0;
let following = false;

/** What Redis's clock says, for a timestamp that another machine will compare with its own. */
export function storeTime(): number {
  return Math.floor(performance.now() + offsetMs);
}

/**
 * The time that all processes share: Redis's, but never running backwards. Whatever is stored or compared across
 * processes uses it, so retries, leases and sweeps keep their pace when a clock is stepped.
 */
export function now(): number {
  const tick = performance.now();
  const real = tick + offsetMs;
  latest = Math.max(real, latest + (tick - latestTick) * CATCH_UP_PACE);
  if (latest - real > LARGEST_ABSORBED_STEP_MS) latest = real;
  latestTick = tick;
  return Math.floor(latest);
}

/** Follows the store's clock, which read `reading` at some moment of the last `roundTripMs`. */
export function followStoreClock(reading: number, roundTripMs: number): void {
  const measured = reading + roundTripMs / 2;
  const agrees = (time: number): boolean => Math.abs(time - measured) <= TOLERATED_DIFFERENCE_MS + roundTripMs;
  // The wall clock is the more exact of the two, where they agree.
  if (agrees(Date.now())) offsetMs = Date.now() - performance.now();
  else if (!agrees(storeTime())) offsetMs = measured - performance.now();
  // Nothing has been stored yet, so the first correction may go backwards.
  if (!following) latest = 0;
  following = true;
}

/** Carries on from a time that another process, or an earlier run of this one, has already reached. */
export function continueFrom(time: number): void {
  if (time > now()) latest = time;
}
