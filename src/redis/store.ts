import { Vault } from '../base/crypto.ts';
import { SetupError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Settings } from '../base/settings.ts';
import type { Teardown } from '../base/teardown.ts';
import { Channels } from './channels.ts';
import { checkOutsideRedis, checkStore } from './checks.ts';
import { type Connection, connect, type RedisAddress } from './connection.ts';
import { findRedisBinary } from './embedded/binary.ts';
import { keepCopy } from './embedded/copy.ts';
import { RedisFolder, secretIn } from './embedded/data-folder.ts';
import { EmbeddedRedis, socketIn } from './embedded/server.ts';
import { exitWhenOutdated, migrate } from './migrations/migrate.ts';

export interface Store {
  address: RedisAddress;
  redis: Connection;
  channels: Channels;
  vault: Vault;
}

/** Connects to the outside Redis or starts the embedded one. `share` joins one that a running Earshot has started. */
export async function openStore(
  settings: Settings,
  log: Log,
  teardown: Teardown,
  { share = false } = {},
): Promise<Store> {
  const address: RedisAddress = settings.redisUrl
    ? { url: settings.redisUrl, cluster: settings.redisCluster }
    : await startEmbedded(settings, log, teardown, share);

  const redis = await connect(address);
  teardown.add(() => redis.disconnect());
  if ('url' in address) await checkOutsideRedis(redis, log);
  const vault = new Vault(settings.secret ?? secretIn(settings.dataDir));
  const keepEmbeddedCopy = async (format: number): Promise<void> => {
    const folder = await keepCopy(settings.dataDir, format);
    log.info({ folder }, 'kept a copy of the store to go back to; delete it when you no longer need it');
  };
  await migrate({ redis, vault, log, keepCopy: 'socket' in address ? keepEmbeddedCopy : undefined });
  await checkStore(redis, vault);
  logOutages(redis, log);

  const channels = new Channels(address, redis);
  teardown.add(() => channels.close());
  teardown.add(exitWhenOutdated(redis, channels, log));
  await channels.connect();
  return { address, redis, channels, vault };
}

async function startEmbedded(settings: Settings, log: Log, teardown: Teardown, share: boolean): Promise<RedisAddress> {
  const folder = new RedisFolder(settings.dataDir);
  teardown.add(() => folder.release());
  if (await folder.tryLock()) {
    const server = new EmbeddedRedis(await findRedisBinary(settings.cacheDir, (news) => log.warn(news)), folder, log);
    teardown.add(() => server.stop());
    await server.start();
  } else if (!share) {
    throw new SetupError(
      `Another Earshot is using ${settings.dataDir}: stop it, or set EARSHOT_DATA_DIR to another folder.`,
    );
  }
  return { socket: socketIn(folder) };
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
