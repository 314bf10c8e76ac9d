import { now } from '../../base/clock.ts';
import type { Connection } from '../../redis/connection.ts';
import { redisTrouble } from '../../redis/failures.ts';
import { keys, SHARDS } from '../../redis/keys.ts';
import { GONE_AFTER_MS, loadReports } from './balance.ts';
import type { DeliveryWorker } from './worker.ts';

/** What keeps this process from being ready, if anything. `worker` is its own, if it has one. */
export async function findObstacle(redis: Connection, worker?: DeliveryWorker): Promise<string | undefined> {
  try {
    // A full Redis refuses this write. Otherwise it changes nothing, since the key never exists, and so costs no disk.
    await Promise.all(SHARDS.map((shard) => redis.set(keys.inShard(shard, 'probe'), 1, 'XX')));
    const problem = worker ? worker.findProblem() : await findAbandonedWork(redis);
    return problem && `Delivery is not making progress: ${problem}.`;
  } catch (error) {
    return redisTrouble(error) === 'full' ? 'Redis is out of memory or disk.' : 'Redis is not answering.';
  }
}

async function findAbandonedWork(redis: Connection): Promise<string | undefined> {
  const longAgo = now() - GONE_AFTER_MS;
  if ((await loadReports(redis)).some(([, { at }]) => at > longAgo)) return undefined;
  const overdue = await Promise.all(SHARDS.map((shard) => redis.zcount(keys.inShard(shard, 'due'), 0, longAgo)));
  return overdue.some(Boolean) ? 'no worker has swept lately' : undefined;
}
