import { LRUCache } from 'lru-cache';
import { sameText, sha256, type Vault } from '../base/crypto.ts';
import { randomId, SEAT_ID } from '../base/ids.ts';
import { keys } from '../redis/keys.ts';
import type { Store } from '../redis/store.ts';
import type { Bearer } from './types.ts';

export const newManagerKey = (): string => `esm_${randomId(40)}`;
export const newAgentKey = (): string => `esa_${randomId(40)}`;

const SEAT_TOKEN_PREFIX = 'est_';

/** Derived, not stored: whether it still opens anything is for its seat to say. */
export function seatTokenFor(vault: Vault, seat: string): string {
  return `${SEAT_TOKEN_PREFIX}${seat}_${vault.tag('seat-token', seat)}`;
}

const unlessExpired = (bearer: Bearer): Bearer | undefined =>
  bearer.kind === 'agent' && bearer.access && bearer.access.expiresAt <= Date.now() ? undefined : bearer;

/** Told whose key, token or session has ended. Without a user, it may be anyone's. */
type RevocationListener = (user: string | undefined) => void;

/** Looks bearer tokens up. They are stored hashed, and cached until a revocation anywhere says otherwise. */
export class Tokens {
  private readonly cache = new LRUCache<string, Bearer>({ max: 50_000, ttl: 30_000 });
  private readonly listeners = new Set<RevocationListener>();
  /** How many revocations this process has heard of. A check that began at a lower count may be out of date. */
  revocationCount = 0;

  constructor(private readonly store: Store) {
    store.channels.listen(keys.revocations, String, (user) => this.forget(user));
  }

  async identify(token: string): Promise<Bearer | undefined> {
    const { redis, channels, vault } = this.store;
    if (token.startsWith(SEAT_TOKEN_PREFIX)) {
      const seat = token.slice(SEAT_TOKEN_PREFIX.length, token.lastIndexOf('_'));
      if (SEAT_ID.test(seat) && sameText(token, seatTokenFor(vault, seat))) return { kind: 'guest', seat };
    }
    const tokenHash = sha256(token);
    const cached = channels.connected ? this.cache.get(tokenHash) : undefined;
    if (cached) return unlessExpired(cached);

    const { revocationCount } = this;
    const stored = await redis.get(keys.token(tokenHash));
    if (!stored) return undefined;
    const bearer: Bearer = JSON.parse(stored);
    // Revoking a grant leaves its access tokens to expire, so that nothing has to list them.
    if (bearer.kind === 'agent' && bearer.access && !(await redis.exists(keys.grant(bearer.credential))))
      return undefined;
    if (revocationCount === this.revocationCount) this.cache.set(tokenHash, bearer);
    return unlessExpired(bearer);
  }

  /** Call after deleting a token or a session. */
  async announceRevocation(user = ''): Promise<void> {
    this.forget(user);
    await this.store.redis.publish(keys.revocations, user);
  }

  /** Returns the function that stops listening. */
  onRevocation(listener: RevocationListener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private forget(user: string | undefined): void {
    this.revocationCount++;
    this.cache.clear();
    for (const listener of this.listeners) listener(user || undefined);
  }
}
