import { DAY_MS } from './time.ts';

/** A smaller difference from the store's clock is noise in measuring it. */
const TOLERATED_DIFFERENCE_MS = 250;
/** After a step back, time runs at this pace until the real time has caught up with it. */
const CATCH_UP_PACE = 0.9;
/** A larger step back corrects a clock that was plainly wrong, and is followed at once. */
const LARGEST_ABSORBED_STEP_MS = DAY_MS;

let correctionMs = 0;
let latest = 0;
let latestTick = 0;
let following = false;

/**
 * The time that all processes share: Redis's, and never running backwards. Whatever is stored or compared across
 * processes uses it, so retries, leases and sweeps keep their pace when a machine's clock is stepped.
 */
export function now(): number {
  const tick = performance.now();
  const real = Date.now() + correctionMs;
  const slowed = latest + (tick - latestTick) * CATCH_UP_PACE;
  latest = Math.max(real, slowed);
  if (latest - real > LARGEST_ABSORBED_STEP_MS) latest = real;
  latestTick = tick;
  return Math.floor(latest);
}

/** Follows the store's clock, which read `storeTime` at some moment of the last `roundTripMs`. */
export function followStoreClock(storeTime: number, roundTripMs: number): void {
  const difference = storeTime + roundTripMs / 2 - Date.now();
  const uncertainty = TOLERATED_DIFFERENCE_MS + roundTripMs;
  if (Math.abs(difference - correctionMs) > uncertainty)
    correctionMs = Math.abs(difference) > uncertainty ? Math.round(difference) : 0;
  // Nothing has been stored yet, so the first correction may go backwards.
  if (!following) latest = 0;
  following = true;
}

/** Carries on from a time that another process, or an earlier run of this one, has already reached. */
export function continueFrom(time: number): void {
  if (time > now()) latest = time;
}
