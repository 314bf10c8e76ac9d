import { sha256 } from '../base/crypto.ts';
import { EarshotError } from '../base/errors.ts';
import { MINUTE_MS } from '../base/time.ts';
import { type Connection, commit } from './connection.ts';
import { keys } from './keys.ts';

/** So many of something a minute for each subject, counted across all processes. */
export class Quota {
  constructor(
    private readonly redis: Connection,
    private readonly name: string,
    private readonly perMinute: number,
    /** What is counted, in the plural, for the refusal. */
    private readonly what: string,
  ) {}

  /** Throws when the subject has used up this minute's quota. */
  async check(subject: string): Promise<void> {
    if (Number(await this.redis.get(this.keyOf(subject))) >= this.perMinute) throw this.refusal();
  }

  async count(subject: string): Promise<number> {
    const key = this.keyOf(subject);
    const [used] = await commit(this.redis.multi().incr(key).pexpire(key, MINUTE_MS, 'NX'));
    return Number(used);
  }

  /** Counts and checks in one step, so that a burst cannot slip between the two. */
  async take(subject: string): Promise<void> {
    if ((await this.count(subject)) > this.perMinute) throw this.refusal();
  }

  private refusal(): EarshotError {
    return new EarshotError(
      'rate_limited',
      `The limit is ${this.perMinute} ${this.what} a minute. Try again in a minute.`,
      {
        limit: this.name,
        max: this.perMinute,
        retryAfterMs: MINUTE_MS,
      },
    );
  }

  private keyOf(subject: string): string {
    return keys.quota(this.name, sha256(subject));
  }
}
