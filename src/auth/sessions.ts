import { sameText, sha256, type Vault } from '../base/crypto.ts';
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
interface SignIn {
  key?: string;
  code?: string;
}

/**
 * A session takes two secrets. The token is a cookie, which no script can read but which a browser sends to every port
 * of the host. The proof is kept in the page's own storage, which only Earshot's origin can read.
 */
export interface SessionSecrets {
  token: string;
  proof: string;
}

/** The page's sign-in. A session, like a sign-in code, ends when its user's manager key is replaced. */
export class Sessions {
  private readonly failures: Quota;

  constructor(
    private readonly redis: Connection,
    private readonly tokens: Tokens,
    private readonly users: Users,
    private readonly vault: Vault,
  ) {
    this.failures = new Quota(redis, 'sign-ins', LIMITS.failedSignInsPerMinute, 'failed sign-ins');
  }

  newSignInCode(user: string): Promise<string> {
    return this.issue(user, keys.signInCode, SIGN_IN_CODE_MS);
  }

  async signIn(given: SignIn, address: string): Promise<SessionSecrets & { user: string }> {
    const user = await this.authenticate(given, address);
    const token = await this.issue(user, keys.session, SESSION_MS);
    return { user, token, proof: this.proofOf(token) };
  }

  /**
   * Only failures are limited. Behind a tunnel everyone has one address, so a limit that also held back the right key
   * would let any stranger lock its owner out. What keeps a key from being guessed is its length.
   */
  async authenticate({ key, code }: SignIn, address: string): Promise<string> {
    const user = code
      ? await this.holderOf(await this.redis.getdel(keys.signInCode(sha256(code))))
      : await this.managerWith(key);
    if (user) return user;
    await this.failures.take(address);
    throw new EarshotError(
      'unauthorized',
      code
        ? 'That sign-in address has been used or has expired. Sign in with your manager key.'
        : 'That is not a manager key. If yours is lost, "earshot reset-key" makes a new one.',
    );
  }

  async userOf({ token, proof }: SessionSecrets): Promise<string | undefined> {
    if (!sameText(proof, this.proofOf(token))) return undefined;
    return this.holderOf(await this.redis.get(keys.session(sha256(token))));
  }

  async signOut(session: SessionSecrets | undefined): Promise<void> {
    const user = session && (await this.userOf(session));
    if (!user) return;
    await this.redis.del(keys.session(sha256(session.token)));
    await this.tokens.announceRevocation(user);
  }

  private proofOf(token: string): string {
    return this.vault.tag('session-proof', token);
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
