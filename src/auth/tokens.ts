import { LRUCache } from 'lru-cache';
import { sameText, sha256, type Vault } from '../base/crypto.ts';
import { randomId, SEAT_ID } from '../base/ids.ts';
import { MINUTE_MS } from '../base/time.ts';
import { keys } from '../redis/keys.ts';
import type { Store } from '../redis/store.ts';
import { depthField } from './oauth/sign-ins.ts';
import type { Bearer } from './types.ts';

export const newManagerKey = (): string => `esm_${randomId(40)}`;
export const AGENT_KEY_PREFIX = 'esa_';
export const newAgentKey = (): string => `${AGENT_KEY_PREFIX}${randomId(40)}`;

const SEAT_TOKEN_PREFIX = 'est_';

/** Derived, not stored: whether it still opens anything is for its seat to say. */
export function seatTokenFor(vault: Vault, seat: string): string {
  return `${SEAT_TOKEN_PREFIX}${seat}_${vault.tag('seat-token', seat)}`;
}

const unlessExpired = (bearer: Bearer): Bearer | undefined =>
  bearer.kind === 'agent' && bearer.access && bearer.access.expiresAt <= Date.now() ? undefined : bearer;

type StoredBearer = Exclude<Bearer, { kind: 'guest' }>;

/** Told whose key, token or session has ended. Without a user, it may be anyone's. */
type RevocationListener = (user: string | undefined) => void;

/** Looks bearer tokens up. They are stored hashed, and cached until a revocation anywhere says otherwise. */
export class Tokens {
  private readonly cache = new LRUCache<string, Bearer>({ max: 50_000, ttl: 30_000 });
  private readonly recentlyUsed = new LRUCache<string, true>({ max: 50_000, ttl: MINUTE_MS });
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
    const bearer: StoredBearer = JSON.parse(stored);
    if (!unlessExpired(bearer) || !(await this.stands(bearer))) return undefined;
    if (revocationCount === this.revocationCount) this.cache.set(tokenHash, bearer);
    if (bearer.kind === 'agent') this.recordUse(bearer.user, bearer.credential);
    return bearer;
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

  /** A token is void once its user or its sign-in is gone, so that ending either does not have to list its tokens. */
  private async stands(bearer: StoredBearer): Promise<boolean> {
    const { redis } = this.store;
    const checks = [redis.hexists(keys.users, bearer.user)];
    if (bearer.kind === 'agent' && bearer.access)
      checks.push(redis.hexists(keys.grant(bearer.credential), depthField(bearer.access.suffix)));
    return (await Promise.all(checks)).every(Boolean);
  }

  /** At most one write a minute, for which no request waits or fails. */
  private recordUse(user: string, credential: string): void {
    if (this.recentlyUsed.has(credential)) return;
    this.recentlyUsed.set(credential, true);
    this.store.redis
      .hset(keys.lastUsesOf(user), credential, Date.now())
      .catch(() => this.recentlyUsed.delete(credential));
  }

  private forget(user: string | undefined): void {
    this.revocationCount++;
    this.cache.clear();
    for (const listener of this.listeners) listener(user || undefined);
  }
}
