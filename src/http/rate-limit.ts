import { EarshotError } from '../base/errors.ts';
import { inBinaryUnits, LIMITS } from '../base/limits.ts';

const WINDOW_MS = 1000;

/** Counts requests, and the bytes of large bodies, in this process. */
export class RateLimit {
  private counts = new Map<string, number>();
  private windowEndsAt = 0;
  /** For each subject, when its bodies so far would have ended if they had come at the allowed rate. */
  private readonly bodiesEndAt = new Map<string, number>();
  private readonly bytesPerSecond: number;

  constructor(private readonly perSecond: number) {
    this.bytesPerSecond =
      LIMITS.largeBodyBytesPerSecond * Math.max(1, Math.floor(perSecond / LIMITS.requestsPerSecond));
  }

  count(subject: string): void {
    if (this.perSecond === 0) return;
    const now = performance.now();
    if (now >= this.windowEndsAt) {
      this.counts = new Map();
      this.windowEndsAt = now + WINDOW_MS;
      for (const [other, endAt] of this.bodiesEndAt) if (endAt <= now) this.bodiesEndAt.delete(other);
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

  /** A body may overdraw the allowance, so that the largest can be sent. The next then has to wait for longer. */
  countBytes(subject: string, bytes: number): void {
    if (this.perSecond === 0 || bytes <= LIMITS.ordinaryBodyBytes) return;
    const now = performance.now();
    const startAt = Math.max(now, this.bodiesEndAt.get(subject) ?? 0);
    const retryAfterMs = startAt - now - WINDOW_MS;
    if (retryAfterMs > 0) {
      throw new EarshotError(
        'rate_limited',
        `Over the limit of ${inBinaryUnits(this.bytesPerSecond)} a second in large request bodies, which a meeting's guests share. Slow down.`,
        { retryAfterMs },
      );
    }
    this.bodiesEndAt.set(subject, startAt + (1000 * bytes) / this.bytesPerSecond);
  }
}
