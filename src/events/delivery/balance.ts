import { randomId } from '../../base/ids.ts';
import type { Connection } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';
import { RENEW_EVERY_MS } from './shard-lease.ts';

const GONE_AFTER_MS = 3 * RENEW_EVERY_MS;
/** Chance makes shares uneven, and moving a meeting costs a job. */
const TOLERANCE = { factor: 1.2, meetings: 2 };

/** A lease lasts as long as talk does, so without this a worker that joins late would get only new meetings. */
export class Balance {
  private readonly worker = randomId(12);

  constructor(private readonly redis: Connection) {}

  /** Tells the other workers how many meetings this one holds, and returns how many of them it should give up. */
  async surplus(held: number): Promise<number> {
    const { redis } = this;
    const now = Date.now();
    const [, workers] = await Promise.all([
      redis.hset(keys.workers, this.worker, JSON.stringify({ held, at: now })),
      redis.hgetall(keys.workers),
    ]);
    const counts: number[] = [];
    for (const [worker, json] of Object.entries(workers)) {
      const report: { held: number; at: number } = JSON.parse(json);
      if (report.at > now - GONE_AFTER_MS) counts.push(report.held);
      else await redis.hdel(keys.workers, worker);
    }
    if (counts.length < 2) return 0;
    const share = counts.reduce((sum, count) => sum + count) / counts.length;
    return held > share * TOLERANCE.factor + TOLERANCE.meetings ? Math.floor(held - share) : 0;
  }

  async leave(): Promise<void> {
    await this.redis.hdel(keys.workers, this.worker);
  }
}
