import { sha256 } from '../base/crypto.ts';
import { EarshotError } from '../base/errors.ts';
import { randomId } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { iso } from '../base/time.ts';
import type { Directory } from '../meetings/invitations/invitations.ts';
import { Refused } from '../meetings/refusals.ts';
import type { Seats } from '../meetings/seats/seats.ts';
import { type Connection, commit } from '../redis/connection.ts';
import { keys } from '../redis/keys.ts';
import { newAgentKey, type Tokens } from './tokens.ts';
import type { Bearer, Credential } from './types.ts';

interface StoredCredential extends Omit<Credential, 'lastUsedAt' | 'autoJoin'> {
  tokenHash?: string;
}

function toCredential(
  { tokenHash: _, ...stored }: StoredCredential,
  lastUse: string | null | undefined,
  autoJoin: boolean,
): Credential {
  return { ...stored, lastUsedAt: lastUse ? iso(Number(lastUse)) : null, autoJoin };
}

/** A user's agent credentials. Revoking one ends its seats, and with them its waits, streams and subscriptions. */
export class Credentials implements Directory {
  constructor(
    private readonly redis: Connection,
    private readonly tokens: Tokens,
    private readonly seats: Seats,
  ) {}

  async createKey(user: string, name: string, autoJoin = false): Promise<Credential & { key: string }> {
    await this.checkRoom(user);
    const key = newAgentKey();
    const tokenHash = sha256(key);
    const credential: StoredCredential = { id: `key_${randomId(12)}`, kind: 'key', name, createdAt: iso(Date.now()) };
    // First, so that a refusal leaves no key that nobody was shown.
    if (autoJoin) await this.addAutoJoiner(user, credential.id);
    const bearer: Bearer = { kind: 'agent', user, credential: credential.id };
    await commit(
      this.redis
        .multi()
        .hset(keys.credentialsOf(user), credential.id, JSON.stringify({ ...credential, tokenHash }))
        .set(keys.token(tokenHash), JSON.stringify(bearer)),
    );
    return { ...credential, lastUsedAt: null, autoJoin, key };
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
    const [credentials, lastUses, autoJoiners] = await Promise.all([
      this.redis.hvals(keys.credentialsOf(user)),
      this.redis.hgetall(keys.lastUsesOf(user)),
      this.autoJoinersOf(user),
    ]);
    return credentials
      .map((stored): StoredCredential => JSON.parse(stored))
      .filter((credential) => credential.kind === kind)
      .map((stored) => toCredential(stored, lastUses[stored.id], autoJoiners.includes(stored.id)))
      .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  async get(user: string, id: string): Promise<Credential> {
    const [stored, lastUse, autoJoins] = await Promise.all([
      this.redis.hget(keys.credentialsOf(user), id),
      this.redis.hget(keys.lastUsesOf(user), id),
      this.redis.sismember(keys.autoJoinersOf(user), id),
    ]);
    if (!stored) throw new Refused('no_credential');
    return toCredential(JSON.parse(stored), lastUse, autoJoins === 1);
  }

  async namesOf(user: string, ids: string[]): Promise<Map<string, string>> {
    const stored = ids.length > 0 ? await this.redis.hmget(keys.credentialsOf(user), ...ids) : [];
    const found = stored.flatMap((json): StoredCredential[] => (json ? [JSON.parse(json)] : []));
    return new Map(found.map(({ id, name }) => [id, name]));
  }

  autoJoinersOf(user: string): Promise<string[]> {
    return this.redis.smembers(keys.autoJoinersOf(user));
  }

  async setAutoJoin(user: string, id: string, autoJoin: boolean): Promise<Credential> {
    const credential = await this.get(user, id);
    if (!autoJoin) await this.redis.srem(keys.autoJoinersOf(user), id);
    else if (!credential.autoJoin) await this.addAutoJoiner(user, id);
    return { ...credential, autoJoin };
  }

  async revoke(user: string, id: string): Promise<void> {
    if (!(await this.revokeIfPresent(user, id))) throw new Refused('no_credential');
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
        .srem(keys.autoJoinersOf(user), id)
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

  /** It counts after adding, so that two requests at once cannot both take the last place. */
  private async addAutoJoiner(user: string, id: string): Promise<void> {
    const key = keys.autoJoinersOf(user);
    await this.redis.sadd(key, id);
    if ((await this.redis.scard(key)) <= LIMITS.autoJoinersPerUser) return;
    await this.redis.srem(key, id);
    throw new EarshotError(
      'limit_reached',
      `A user has a limit of ${LIMITS.autoJoinersPerUser} credentials with autoJoin.`,
    );
  }

  private async finishRevoking(id: string, user?: string): Promise<void> {
    await this.tokens.announceRevocation(user);
    await this.seats.endAllOf(id);
    await this.redis.srem(keys.revoking, id);
  }
}
