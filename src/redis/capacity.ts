import { EarshotError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { type Connection, primariesOf } from './connection.ts';
import { logUnforeseen } from './failures.ts';
import { readInfo } from './info.ts';

export const MIB = 2 ** 20;

/** One reading of something that can run out, in bytes. */
export interface Space {
  resource: 'memory' | 'disk';
  /** What new content may still take. */
  available: number;
  /** What is kept beyond that, so that deliveries, signing in, reading, revoking and deleting go on. */
  reserve: number;
}

export const memoryReserveOf = (ceiling: number): number => Math.max(ceiling / 5, 4 * MIB);

/** The memory of each primary that has a `maxmemory`. A `ceiling` that is lower counts in its place. */
export async function measureMemory(redis: Connection, ceiling = Infinity): Promise<Space[]> {
  const readings = await Promise.all(primariesOf(redis).map((node) => readInfo(node, 'memory')));
  return readings.flatMap((info): Space[] => {
    const limit = Math.min(Number(info.maxmemory) || Infinity, ceiling);
    if (limit === Infinity) return [];
    const used = Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0);
    const reserve = memoryReserveOf(limit);
    return [{ resource: 'memory', available: limit - reserve - used, reserve }];
  });
}

const MEASURE_EVERY_MS = 1000;
/** What a request stores beside its text: indexes, a receipt, and the records that it rewrites. */
const OVERHEAD_BYTES = 2048;
/** A process admits this share of the reserve between two measurements, so a burst on several cannot use it up. */
const SHARE_OF_RESERVE = 1 / 16;

/** Refuses new content while the store still has room for everything else. */
export class Capacity {
  private readonly timer: NodeJS.Timeout;
  /** The bytes that may be admitted before measuring again. */
  private allowance = 0;
  private exhausted: Space['resource'] | undefined;
  private measuring: Promise<void> | undefined;

  constructor(
    private readonly measureSpaces: () => Promise<Space[]>,
    private readonly log: Log,
  ) {
    const measure = (): Promise<void> =>
      this.measure().catch((error) => logUnforeseen(log, error, 'measuring the store failed'));
    this.timer = setInterval(measure, MEASURE_EVERY_MS);
  }

  /** Call before storing something new, with its text if it has any. It seldom has to ask Redis. */
  async admit(text = ''): Promise<void> {
    while (this.allowance <= 0) {
      await this.measure();
      if (this.exhausted) {
        throw new EarshotError(
          'unavailable',
          "Earshot's Redis is nearly out of memory or disk, and takes nothing new. Deleting meetings makes room.",
          { retryable: true },
        );
      }
    }
    this.allowance -= Buffer.byteLength(text) + OVERHEAD_BYTES;
  }

  close(): void {
    clearInterval(this.timer);
  }

  private measure(): Promise<void> {
    this.measuring ??= this.measureSpaces()
      .then((spaces) => this.update(spaces))
      .finally(() => {
        this.measuring = undefined;
      });
    return this.measuring;
  }

  private update(spaces: Space[]): void {
    this.allowance = Math.min(
      ...spaces.map(({ available, reserve }) => Math.min(available, reserve * SHARE_OF_RESERVE)),
    );
    const resource = spaces.find(({ available }) => available <= 0)?.resource;
    if (resource === this.exhausted) return;
    this.exhausted = resource;
    if (resource) this.log.warn({ resource }, 'the store is nearly full, so new content is refused');
    else this.log.info('the store has room again');
  }
}
