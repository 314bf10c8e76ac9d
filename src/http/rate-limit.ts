import { EarshotError } from '../base/errors.ts';

/** Counts requests in this process, a second at a time. */
export class RateLimit {
  private counts = new Map<string, number>();
  private windowEndsAt = 0;

  constructor(private readonly perSecond: number) {}

  count(subject: string): void {
    if (this.perSecond === 0) return;
    const now = performance.now();
    if (now >= this.windowEndsAt) {
      this.counts = new Map();
      this.windowEndsAt = now + 1000;
    }
    const count = (this.counts.get(subject) ?? 0) + 1;
    this.counts.set(subject, count);
    if (count > this.perSecond) {
      throw new EarshotError(
        'rate_limited',
        `Over the limit of ${this.perSecond} requests a second (EARSHOT_RATE_LIMIT). Slow down.`,
      );
    }
  }
}
