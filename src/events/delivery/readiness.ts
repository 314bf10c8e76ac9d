import type { Connection } from '../../redis/connection.ts';
import { redisTrouble } from '../../redis/failures.ts';
import { keys, SHARDS } from '../../redis/keys.ts';

const STALLED_AFTER_MS = 15_000;

/** What keeps this process from being ready, if anything. */
export async function findObstacle(redis: Connection, delivers: boolean): Promise<string | undefined> {
  const stalledBefore = Date.now() - STALLED_AFTER_MS;
  try {
    // A write, because a Redis that is full still answers reads.
    await Promise.all(SHARDS.map((shard) => redis.set(keys.inShard(shard, 'probe'), 1, 'PX', 1)));
    if (Number(await redis.get(keys.lastSweep)) > stalledBefore) return undefined;
    const overdue = await Promise.all(
      SHARDS.map((shard) => redis.zcount(keys.inShard(shard, 'due'), 0, stalledBefore)),
    );
    return delivers || overdue.some(Boolean)
      ? 'Delivery is not making progress: no worker has swept lately.'
      : undefined;
  } catch (error) {
    return redisTrouble(error) === 'full' ? 'Redis is out of memory or disk.' : 'Redis is not answering.';
  }
}
