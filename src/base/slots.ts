interface Pool {
  taken: number;
  waiting: Set<() => void>;
}

/** A first-come semaphore for each key, which costs nothing for a key that is not in use. */
export class Slots {
  private readonly pools = new Map<string, Pool>();

  constructor(private readonly size: number) {}

  /** Takes a slot at once, or returns a promise that resolves when one has been taken for the caller. */
  take(key: string): Promise<void> | undefined {
    const pool = this.pools.get(key);
    if (!pool) this.pools.set(key, { taken: 1, waiting: new Set() });
    else if (pool.taken < this.size) pool.taken++;
    else return new Promise((resolve) => pool.waiting.add(resolve));
    return undefined;
  }

  async during<T>(key: string, work: () => Promise<T>): Promise<T> {
    await this.take(key);
    try {
      return await work();
    } finally {
      this.give(key);
    }
  }

  give(key: string): void {
    const pool = this.pools.get(key);
    if (!pool) return;
    const [next] = pool.waiting;
    if (next) {
      pool.waiting.delete(next);
      next();
    } else if (--pool.taken === 0) {
      this.pools.delete(key);
    }
  }
}
