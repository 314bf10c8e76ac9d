import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../base/crypto.ts';
import { EarshotError } from '../base/errors.ts';
import { randomId } from '../base/ids.ts';
import { MINUTE_MS } from '../base/time.ts';
import { type Connection, commit } from './connection.ts';
import { keys } from './keys.ts';
import { loadScript, type Script } from './script.ts';

/** An attempt whose process has died gives up its place after this long. */
const LONGEST_ATTEMPT_MS = 15_000;
const ASK_AGAIN_MS = 50;

/** So many of something a minute for each subject, counted across all processes. */
abstract class PerMinute {
  constructor(
    protected readonly redis: Connection,
    private readonly name: string,
    protected readonly perMinute: number,
    /** What is counted, in the plural, for the refusal. */
    private readonly what: string,
  ) {}

  protected refusal(): EarshotError {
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

  protected keyOf(subject: string): string {
    return keys.quota(this.name, sha256(subject));
  }
}

export class Quota extends PerMinute {
  /** Counts and checks in one step, so that a burst cannot slip between the two. */
  async take(subject: string): Promise<void> {
    const key = this.keyOf(subject);
    const [used] = await commit(this.redis.multi().incr(key).pexpire(key, MINUTE_MS, 'NX'));
    if (Number(used) > this.perMinute) throw this.refusal();
  }
}

/**
 * Counts only the attempts that fail. One that is under way holds a place in case it does, and one that finds every
 * place held waits to see how those end.
 */
export class FailureQuota extends PerMinute {
  private readonly begin: Script<'reserved' | 'undecided' | 'spent'> = loadScript(
    this.redis,
    new URL('lua/begin-attempt.lua', import.meta.url),
  );
  private readonly fail: Script<null> = loadScript(this.redis, new URL('lua/fail-attempt.lua', import.meta.url));

  /** `work` fails by throwing. */
  async attempt(subject: string, work: () => Promise<void>): Promise<void> {
    const key = this.keyOf(subject);
    const id = randomId(12);
    await this.holdPlace(key, id);
    try {
      await work();
    } catch (error) {
      await this.fail(key, id, MINUTE_MS);
      throw error;
    }
    await this.redis.zrem(key, id);
  }

  private async holdPlace(key: string, id: string): Promise<void> {
    for (;;) {
      const answer = await this.begin(key, id, LONGEST_ATTEMPT_MS, this.perMinute);
      if (answer === 'reserved') return;
      if (answer === 'spent') throw this.refusal();
      await sleep(ASK_AGAIN_MS);
    }
  }
}
