import { sha256 } from '../base/crypto.ts';
import { EarshotError } from '../base/errors.ts';
import { randomId } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { DAY_MS, MINUTE_MS } from '../base/time.ts';
import type { Connection } from '../redis/connection.ts';
import { keys } from '../redis/keys.ts';
import { Quota } from '../redis/quota.ts';
import type { Tokens } from './tokens.ts';
import type { Users } from './users.ts';

export const SESSION_MS = 30 * DAY_MS;
const SIGN_IN_CODE_MS = 10 * MINUTE_MS;

/** A manager key, or a one-time sign-in code. */
interface Proof {
  key?: string;
  code?: string;
}

/** The page's sign-in. A session, like a sign-in code, ends when its user's manager key is replaced. */
export class Sessions {
  private readonly failures: Quota;

  constructor(
    private readonly redis: Connection,
    private readonly tokens: Tokens,
    private readonly users: Users,
  ) {
    this.failures = new Quota(redis, 'sign-ins', LIMITS.failedSignInsPerMinute, 'failed sign-ins');
  }

  newSignInCode(user: string): Promise<string> {
    return this.issue(user, keys.signInCode, SIGN_IN_CODE_MS);
  }

  async signIn(proof: Proof, address: string): Promise<{ user: string; token: string }> {
    const user = await this.prove(proof, address);
    return { user, token: await this.issue(user, keys.session, SESSION_MS) };
  }

  /**
   * Only failures are limited. Behind a tunnel everyone has one address, so a limit that also held back the right key
   * would let any stranger lock its owner out. What keeps a key from being guessed is its length.
   */
  async prove(proof: Proof, address: string): Promise<string> {
    const user = proof.code
      ? await this.holderOf(await this.redis.getdel(keys.signInCode(sha256(proof.code))))
      : await this.managerWith(proof.key);
    if (user) return user;
    await this.failures.take(address);
    throw new EarshotError(
      'unauthorized',
      proof.code
        ? 'That sign-in address has been used or has expired. Sign in with your manager key.'
        : 'That is not a manager key. If yours is lost, "earshot reset-key" makes a new one.',
    );
  }

  async userOf(token: string): Promise<string | undefined> {
    return this.holderOf(await this.redis.get(keys.session(sha256(token))));
  }

  async signOut(token: string): Promise<void> {
    await this.redis.del(keys.session(sha256(token)));
  }

  private async issue(user: string, keyOf: (hash: string) => string, lifeMs: number): Promise<string> {
    const token = randomId(32);
    await this.redis.set(
      keyOf(sha256(token)),
      JSON.stringify({ user, keyHash: await this.users.keyHashOf(user) }),
      'PX',
      lifeMs,
    );
    return token;
  }

  private async holderOf(stored: string | null): Promise<string | undefined> {
    if (!stored) return undefined;
    const { user, keyHash } = JSON.parse(stored);
    return keyHash === (await this.users.keyHashOf(user)) ? user : undefined;
  }

  private async managerWith(key = ''): Promise<string | undefined> {
    const bearer = await this.tokens.identify(key);
    return bearer?.kind === 'manager' ? bearer.user : undefined;
  }
}
