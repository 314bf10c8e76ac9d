import { SetupError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Settings } from '../../base/settings.ts';
import type { Teardown } from '../../base/teardown.ts';
import { measureMemory, type Space } from '../capacity.ts';
import type { Connection, RedisAddress } from '../connection.ts';
import { findRedisBinary } from './binary.ts';
import { keepCopy } from './copy.ts';
import { RedisFolder } from './data-folder.ts';
import { Disk } from './disk.ts';
import { defaultMaxMemory, EmbeddedRedis, socketIn } from './server.ts';

/** What Earshot can do for a Redis whose files it has. */
interface Embedded {
  address: RedisAddress;
  keepCopy(format: number): Promise<void>;
  /** Missing in a process that only joined the Redis: the one that started it looks after its disk. */
  measurer?(redis: Connection): () => Promise<Space[]>;
}

/** Starts the embedded Redis. With `share`, joins the one that a running Earshot has started, if there is one. */
export async function startEmbedded(
  settings: Settings,
  log: Log,
  teardown: Teardown,
  share: boolean,
): Promise<Embedded> {
  const { dataDir, cacheDir, maxMemory = defaultMaxMemory() } = settings;
  const folder = new RedisFolder(dataDir);
  teardown.add(() => folder.release());
  const address = { socket: socketIn(folder) };
  const inUse = new SetupError(
    `Another Earshot is using ${dataDir}: stop it, or set EARSHOT_DATA_DIR to another folder.`,
  );
  if (!(await folder.tryLock())) {
    if (!share) throw inUse;
    // Only the process that has the folder may begin a migration.
    return { address, keepCopy: () => Promise.reject(inUse) };
  }

  const binary = await findRedisBinary(cacheDir, (news) => log.warn(news));
  const server = new EmbeddedRedis(binary, folder, maxMemory, log);
  teardown.add(() => server.stop());
  await server.start();
  return {
    address,
    async keepCopy(format) {
      const copy = await keepCopy(dataDir, format);
      log.info({ copy }, 'kept a copy of the store to go back to; delete it when you no longer need it');
    },
    measurer(redis) {
      const disk = new Disk(redis, folder.path, log);
      return async () => [...(await measureMemory(redis, maxMemory)), await disk.maintain()];
    },
  };
}
