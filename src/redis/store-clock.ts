import { followStoreClock } from '../base/clock.ts';
import { type Connection, primariesOf } from './connection.ts';

const READ_EVERY_MS = 2000;

/** Keeps this process's clock in step with Redis's. Returns a function that stops doing so. */
export async function keepClockInStep(redis: Connection): Promise<() => void> {
  const read = async (): Promise<void> => {
    const startedAt = performance.now();
    const [seconds, micros] = (await primariesOf(redis)[0]?.time()) ?? [];
    if (seconds) followStoreClock(Number(seconds) * 1000 + Number(micros) / 1000, performance.now() - startedAt);
  };
  await read();
  // While Redis is away, the clock runs on as it was.
  const timer = setInterval(() => read().catch(() => {}), READ_EVERY_MS);
  return () => clearInterval(timer);
}
