import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../base/errors.ts';
import { MINUTE_MS, SECOND_MS } from '../../base/time.ts';
import { tell } from '../terminal.ts';

/** The messages were not dealt with, but another try may succeed. */
export class RunFailed extends Error {}

/** Resolves when a run has succeeded. Only that says the messages were dealt with, so a failed run gets them again. */
export async function untilDone(run: () => Promise<void>, retries: number, stop: AbortSignal): Promise<void> {
  for (let failures = 0; ; failures++) {
    try {
      return await run();
    } catch (error) {
      stop.throwIfAborted();
      if (!(error instanceof RunFailed)) throw error;
      if (failures === retries) throw new SetupError(`${error.message}. Giving up.`);
      const delayMs = Math.min(MINUTE_MS, SECOND_MS * 2 ** failures);
      tell(`${error.message}. It gets the same messages again in ${delayMs / SECOND_MS} s.`);
      await sleep(delayMs, undefined, { signal: stop });
    }
  }
}
