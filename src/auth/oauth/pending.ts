import { sha256 } from '../../base/crypto.ts';
import { type Connection, commit } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';

/**
 * Records that a stranger can cause. Past the limit the oldest give way, so a flood neither fills Redis nor shuts
 * anyone out once it is over.
 */
export class Pending<Value> {
  constructor(
    private readonly redis: Connection,
    private readonly kind: string,
    private readonly most: number,
  ) {}

  async put(id: string, value: Value, lifeMs: number): Promise<void> {
    const byAge = keys.pendingByAge(this.kind);
    const key = this.keyOf(id);
    const lastSurplus = -this.most - 1;
    const replies = await commit(
      this.redis
        .multi()
        .set(key, JSON.stringify(value), 'PX', lifeMs)
        .zadd(byAge, Date.now(), key)
        .zrange(byAge, 0, String(lastSurplus))
        .zremrangebyrank(byAge, 0, lastSurplus),
    );
    const surplus = replies[2] as string[];
    if (surplus.length > 0) await this.redis.del(surplus);
  }

  async get(id: string): Promise<Value | undefined> {
    const stored = await this.redis.get(this.keyOf(id));
    return stored ? JSON.parse(stored) : undefined;
  }

  async delete(id: string): Promise<void> {
    await this.redis.del(this.keyOf(id));
  }

  private keyOf(id: string): string {
    return keys.pending(this.kind, sha256(id));
  }
}
