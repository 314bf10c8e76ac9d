import type { Vault } from '../../base/crypto.ts';
import { type Connection, primariesOf } from '../connection.ts';

export interface StepContext {
  redis: Connection;
  vault: Vault;
  /** Call between pieces of work, however small. It throws once another process has taken the migration over. */
  renewLock(): Promise<void>;
}

/**
 * Takes a store from the format before to its own. It can be killed at any point and run again from the start.
 * It names its keys literally, because `keys.ts` describes only the newest format.
 */
export interface Step {
  /** Throws a `SetupError` if the step must not run now. It changes nothing. */
  check(context: Omit<StepContext, 'renewLock'>): Promise<void>;
  run(context: StepContext): Promise<void>;
}

const KEYS_PER_SCAN = 500;

/** The keys that match, on every primary, a batch at a time. A key may come twice. */
export async function* scanKeys({ redis, renewLock }: StepContext, match: string): AsyncGenerator<string[]> {
  for (const node of primariesOf(redis)) {
    for await (const batch of node.scanStream({ match, count: KEYS_PER_SCAN })) {
      await renewLock();
      yield batch;
    }
  }
}
