import { sha256 } from '../base/crypto.ts';
import { EarshotError } from '../base/errors.ts';
import { randomId } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { iso } from '../base/time.ts';
import type { Seats } from '../meetings/seats/seats.ts';
import { type Connection, commit } from '../redis/connection.ts';
import { keys } from '../redis/keys.ts';
import { newAgentKey, type Tokens } from './tokens.ts';
import type { Bearer, Credential } from './types.ts';

interface StoredCredential extends Omit<Credential, 'lastUsedAt'> {
  tokenHash?: string;
}

/** A user's agent credentials. Revoking one ends its seats, and with them its waits, streams and subscriptions. */
export class Credentials {
  constructor(
    private readonly redis: Connection,
    private readonly tokens: Tokens,
    private readonly seats: Seats,
  ) {}

  async createKey(user: string, name: string): Promise<Credential & { key: string }> {
    await this.checkRoom(user);
    const key = newAgentKey();
    const tokenHash = sha256(key);
    const credential: StoredCredential = { id: `key_${randomId(12)}`, kind: 'key', name, createdAt: iso(Date.now()) };
    const bearer: Bearer = { kind: 'agent', user, credential: credential.id };
    await commit(
      this.redis
        .multi()
        .hset(keys.credentialsOf(user), credential.id, JSON.stringify({ ...credential, tokenHash }))
        .set(keys.token(tokenHash), JSON.stringify(bearer)),
    );
    return { ...credential, lastUsedAt: null, key };
  }

  async addGrant(user: string, id: string, name: string): Promise<void> {
    const credential: StoredCredential = { id, kind: 'grant', name, createdAt: iso(Date.now()) };
    await this.redis.hsetnx(keys.credentialsOf(user), id, JSON.stringify(credential));
  }

  async checkRoom(user: string): Promise<void> {
    if ((await this.redis.hlen(keys.credentialsOf(user))) >= LIMITS.credentialsPerUser) {
      throw new EarshotError('limit_reached', 'A user has a limit of 10,000 agent credentials. Revoke one first.');
    }
  }

  async list(user: string, kind: Credential['kind']): Promise<Credential[]> {
    const [credentials, lastUses] = await Promise.all([
      this.redis.hvals(keys.credentialsOf(user)),
      this.redis.hgetall(keys.lastUsesOf(user)),
    ]);
    const lastUseOf = (id: string): string | null => (lastUses[id] ? iso(Number(lastUses[id])) : null);
    return credentials
      .map((stored): StoredCredential => JSON.parse(stored))
      .filter((credential) => credential.kind === kind)
      .map(({ tokenHash: _, ...credential }) => ({ ...credential, lastUsedAt: lastUseOf(credential.id) }))
      .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  async revoke(user: string, id: string): Promise<void> {
    if (!(await this.revokeIfPresent(user, id)))
      throw new EarshotError('not_found', 'No such credential. It may have been revoked already.');
  }

  async revokeIfPresent(user: string, id: string): Promise<boolean> {
    const stored = await this.redis.hget(keys.credentialsOf(user), id);
    if (!stored) return false;
    const { tokenHash }: StoredCredential = JSON.parse(stored);
    await commit(
      this.redis
        .multi()
        .hdel(keys.credentialsOf(user), id)
        .hdel(keys.lastUsesOf(user), id)
        .del(tokenHash ? keys.token(tokenHash) : keys.grant(id))
        .sadd(keys.revoking, id),
    );
    await this.finishRevoking(id, user);
    return true;
  }

  /** Seats are in other cluster slots than credentials, so a crash can come between the two steps. */
  async finishInterruptedRevocations(): Promise<void> {
    for (const id of await this.redis.smembers(keys.revoking)) await this.finishRevoking(id);
  }

  private async finishRevoking(id: string, user?: string): Promise<void> {
    await this.tokens.announceRevocation(user);
    await this.seats.endAllOf(id);
    await this.redis.srem(keys.revoking, id);
  }
}
