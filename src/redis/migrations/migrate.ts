import { setTimeout as sleep } from 'node:timers/promises';
import type { Vault } from '../../base/crypto.ts';
import { messageOf, SetupError } from '../../base/errors.ts';
import { randomId } from '../../base/ids.ts';
import type { Log } from '../../base/log.ts';
import type { Channels } from '../channels.ts';
import type { Connection } from '../connection.ts';
import { logUnforeseen, redisTrouble } from '../failures.ts';
import { loadScript, type Script } from '../script.ts';
import type { Step } from './step.ts';
import { toFormat2 } from './to-format-2/step.ts';

/** Each step, under the format that it leads to. */
const STEPS: Record<number, Step> = { 2: toFormat2 };

export const FORMAT = Math.max(...Object.keys(STEPS).map(Number));

/**
 * Every release finds the format under this key, and its changes on the channel of the same name. The value is a stamp
 * such as "1", or "1-to-2" while a step is unfinished, which keeps the older release from starting.
 */
export const FORMAT_KEY = 'earshot:format';

const LOCK_MS = 5000;
const RENEW_LOCK_MS = 500;
const ASK_FOR_LOCK_MS = 100;
const WATCH_EVERY_MS = 1000;

/** Also true of a stamp that this release cannot read. */
const isNewer = (stamp: string): boolean => !(Number(stamp.split('-to-').at(-1)) <= FORMAT);
const upgradeNeeded = (stamp: string): string =>
  `The store has format ${stamp}, newer than this Earshot's ${FORMAT}: upgrade Earshot.`;

interface Migrating {
  redis: Connection;
  vault: Vault;
  log: Log;
  /** Called before the first change to a store, with the format that it has. */
  keepCopy?(format: number): Promise<void>;
}

/** Stamps a new store, brings an older one to the current format, and refuses a newer one. */
export async function migrate(migrating: Migrating): Promise<void> {
  const { redis } = migrating;
  const current = String(FORMAT);
  let stamp = (await redis.get(FORMAT_KEY)) ?? (await redis.set(FORMAT_KEY, current, 'NX', 'GET')) ?? current;
  while (stamp !== current) {
    if (isNewer(stamp)) throw new SetupError(upgradeNeeded(stamp));
    stamp = await runNextStep(migrating, stamp).catch((error) => {
      if (error instanceof SetupError) throw error;
      const remedy = redisTrouble(error) === 'full' ? 'Give Redis more memory or disk, and start' : 'Start';
      throw new SetupError(`Migrating the store stopped (${messageOf(error)}). ${remedy} Earshot again to go on.`);
    });
  }
}

class LockedOut extends Error {}

/** Runs the step that follows `stamp`, or waits a moment for the process that is running it. Returns the new stamp. */
async function runNextStep({ redis, vault, log, keepCopy }: Migrating, stamp: string): Promise<string> {
  const from = Number.parseInt(stamp, 10);
  const to = from + 1;
  const step = STEPS[to];
  if (!step) throw new SetupError(`The store has format ${stamp}, which no Earshot has written.`);
  await step.check({ redis, vault });
  if (stamp === String(from)) await keepCopy?.(from);

  const lock: Script<string | null> = loadScript(redis, new URL('lua/lock.lua', import.meta.url));
  const owner = randomId(16);
  const unfinished = `${from}-to-${to}`;
  let renewedAt = -Infinity;
  const renewLock = async (): Promise<void> => {
    if (performance.now() - renewedAt < RENEW_LOCK_MS) return;
    renewedAt = performance.now();
    if ((await lock(FORMAT_KEY, owner, LOCK_MS, from, unfinished)) !== unfinished) throw new LockedOut();
  };
  try {
    await renewLock();
    log.info({ from, to }, 'migrating the store');
    const startedAt = performance.now();
    await step.run({ redis, vault, renewLock });
    if (await lock(FORMAT_KEY, owner, 0, unfinished, to)) {
      log.info({ from, to, durationMs: Math.round(performance.now() - startedAt) }, 'migrated the store');
    }
  } catch (error) {
    if (!(error instanceof LockedOut)) throw error;
    await lock(FORMAT_KEY, owner, 0);
    await sleep(ASK_FOR_LOCK_MS);
  }
  return (await redis.get(FORMAT_KEY)) ?? stamp;
}

/**
 * Ends this process once a newer release starts to migrate the store. It exits as if killed, which loses nothing,
 * because an orderly stop would write cursors in the old format. Returns a function that ends the watch.
 */
export function exitWhenOutdated(redis: Connection, channels: Channels, log: Log): () => void {
  const judge = (stamp: string | null): void => {
    if (!stamp || !isNewer(stamp)) return;
    log.fatal(upgradeNeeded(stamp));
    process.exit(1);
  };
  const read = (): void =>
    void redis.get(FORMAT_KEY).then(judge, (error) => logUnforeseen(log, error, 'reading the format failed'));
  // A message is only a reason to look: channels are shared by all the databases of a Redis.
  const listening = channels.listen(FORMAT_KEY, String, read);
  const timer = setInterval(read, WATCH_EVERY_MS);
  return () => {
    clearInterval(timer);
    listening.stop();
  };
}
