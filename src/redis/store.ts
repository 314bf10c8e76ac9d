import { Vault } from '../base/crypto.ts';
import type { Log } from '../base/log.ts';
import type { Settings } from '../base/settings.ts';
import type { Teardown } from '../base/teardown.ts';
import { Capacity, measureMemory } from './capacity.ts';
import { Channels } from './channels.ts';
import { checkAccess, checkOutsideRedis, checkStore } from './checks.ts';
import { type Connection, connect, type RedisAddress } from './connection.ts';
import { secretIn } from './embedded/data-folder.ts';
import { startEmbedded } from './embedded/start.ts';
import { exitWhenOutdated, migrate } from './migrations/migrate.ts';
import { keepClockInStep } from './store-clock.ts';

export interface Store {
  address: RedisAddress;
  redis: Connection;
  channels: Channels;
  vault: Vault;
  capacity: Capacity;
}

/** Connects to the outside Redis or starts the embedded one. `share` joins one that a running Earshot has started. */
export async function openStore(
  settings: Settings,
  log: Log,
  teardown: Teardown,
  { share = false } = {},
): Promise<Store> {
  const embedded = settings.redisUrl ? undefined : await startEmbedded(settings, log, teardown, share);
  const address: RedisAddress = embedded?.address ?? { url: settings.redisUrl ?? '', cluster: settings.redisCluster };
  if ('url' in address) await checkAccess(address);
  if (!embedded && settings.maxMemory) log.warn('EARSHOT_MAX_MEMORY is for the embedded Redis; set maxmemory on yours');

  const redis = await connect(address);
  teardown.add(() => redis.disconnect());
  if ('url' in address) await checkOutsideRedis(redis, log);
  const vault = new Vault(settings.secret ?? secretIn(settings.dataDir));
  await migrate({ redis, vault, log, keepCopy: embedded?.keepCopy });
  await checkStore(redis, vault);
  teardown.add(await keepClockInStep(redis));
  logOutages(redis, log);

  const channels = new Channels(address, redis);
  teardown.add(() => channels.close());
  teardown.add(exitWhenOutdated(redis, channels, log));
  await channels.connect();

  const capacity = new Capacity(embedded?.measurer?.(redis) ?? (() => measureMemory(redis)), log);
  teardown.add(() => capacity.close());
  return { address, redis, channels, vault, capacity };
}

function logOutages(redis: Connection, log: Log): void {
  redis.once('reconnecting', () => {
    log.error('Redis is away');
    redis.once('ready', () => {
      log.info('Redis is back');
      logOutages(redis, log);
    });
  });
}
