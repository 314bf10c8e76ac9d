import { now } from '../../base/clock.ts';
import { randomId } from '../../base/ids.ts';
import type { Connection } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';

/** Each report is a write to Redis's disk, so a worker whose load is unchanged makes one only this often. */
const REPORT_EVERY_MS = 10_000;
/** A worker that has not reported for this long counts as gone. */
export const GONE_AFTER_MS = 15_000;
/** Chance makes shares uneven, and moving a stream costs a job. */
const TOLERANCE = { factor: 1.2, streams: 2 };

interface LoadReport {
  leased: number;
  at: number;
}

/** The latest report of each worker, by its id. */
export async function loadReports(redis: Connection): Promise<[string, LoadReport][]> {
  return Object.entries(await redis.hgetall(keys.workers)).map(([worker, json]) => [worker, JSON.parse(json)]);
}

/** A lease lasts as long as a stream is in use, so without this a worker that joins late would get only new ones. */
export class Balance {
  /** The average load, or `Infinity` while this is the only worker. */
  private share = Infinity;
  private readonly worker = randomId(12);
  private reported: LoadReport | undefined;

  constructor(private readonly redis: Connection) {}

  /** Whether a worker with so many streams should take another itself, rather than offer it to all. */
  hasRoom(leased: number): boolean {
    return leased <= this.share;
  }

  /** Tells the other workers how many streams this one has leased, and returns how many of them it should give up. */
  async surplus(leased: number): Promise<number> {
    const at = now();
    if (this.reported?.leased !== leased || at - this.reported.at >= REPORT_EVERY_MS) {
      await this.redis.hset(keys.workers, this.worker, JSON.stringify({ leased, at }));
      this.reported = { leased, at };
    }
    const loads: number[] = [];
    for (const [worker, report] of await loadReports(this.redis)) {
      if (report.at > at - GONE_AFTER_MS) loads.push(report.leased);
      else await this.redis.hdel(keys.workers, worker);
    }
    this.share = loads.length < 2 ? Infinity : loads.reduce((sum, load) => sum + load) / loads.length;
    return leased > this.share * TOLERANCE.factor + TOLERANCE.streams ? Math.floor(leased - this.share) : 0;
  }

  async leave(): Promise<void> {
    await this.redis.hdel(keys.workers, this.worker);
  }
}
