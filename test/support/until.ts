import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `condition` returns something truthy, and returns that. A throw counts as not yet. */
export async function until<T>(condition: () => T | Promise<T>, timeoutMs = 20_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  for (let pauseMs = 2; Date.now() < deadline; pauseMs = Math.min(pauseMs * 1.5, 50)) {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(pauseMs);
  }
  throw new Error(`Still not so after ${timeoutMs} ms: ${condition}`, { cause });
}

export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Runs `work` for each index, so many at a time. */
export async function inParallel<T>(count: number, width: number, work: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const worker = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await work(index);
  };
  await Promise.all(range(Math.min(width, count)).map(worker));
  return results;
}
