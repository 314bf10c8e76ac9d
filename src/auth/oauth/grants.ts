import { type AdapterPayload, errors } from 'oidc-provider';
import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../base/time.ts';
import { commit } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';
import { loadScript, type Script } from '../../redis/script.ts';
import type { Bearer } from '../types.ts';
import type { Clients } from './clients.ts';
import type { OAuthParts } from './parts.ts';

export type SecretKind = 'code' | 'refresh';

/** The fields that the provider sets on every code and token. */
export type Issued = AdapterPayload & { accountId: string; clientId: string; grantId: string; exp: number };

const UNREDEEMED_MS = 15 * MINUTE_MS;
/** How long a used refresh token is remembered, to give a thief away. */
const USED_MS = 14 * DAY_MS;
/** Two runs of one app may refresh at once. The slower is refused, but is not taken for a thief. */
const RACE_MS = 10 * SECOND_MS;

/**
 * Grants, with their codes and tokens, which are stored only under their hashes. A grant becomes a credential when
 * its code is redeemed, and its key goes when that is revoked, which voids every code and token of it at once.
 */
export class Grants {
  private readonly presentLink: Script<'fresh' | 'raced' | 'reused' | 'revoked'>;

  constructor(
    private readonly parts: OAuthParts,
    private readonly clients: Clients,
  ) {
    this.presentLink = loadScript(parts.redis, new URL('lua/present.lua', import.meta.url));
  }

  async offer(id: string, grant: AdapterPayload): Promise<void> {
    const key = keys.grant(id);
    await commit(this.parts.redis.multi().hset(key, 'payload', JSON.stringify(grant)).pexpire(key, UNREDEEMED_MS));
  }

  async find(id: string): Promise<Issued | undefined> {
    const stored = await this.parts.redis.hget(keys.grant(id), 'payload');
    return stored ? JSON.parse(stored) : undefined;
  }

  async revoke(user: string, id: string): Promise<void> {
    try {
      await this.parts.credentials.revoke(user, id);
    } catch (error) {
      if (!(error instanceof EarshotError && error.code === 'not_found')) throw error;
    }
  }

  async saveSecret(kind: SecretKind, secret: string, { jti: _, ...issued }: Issued): Promise<void> {
    await this.parts.redis.set(keys.grantSecret(kind, sha256(secret)), JSON.stringify(issued), 'EXAT', issued.exp);
  }

  async findSecret(kind: SecretKind, secret: string): Promise<Issued | undefined> {
    const stored = await this.parts.redis.get(keys.grantSecret(kind, sha256(secret)));
    return stored ? { ...JSON.parse(stored), jti: secret } : undefined;
  }

  /** Decides in one step whether a code or refresh token may be used, where the provider would read and then write. */
  async use(kind: SecretKind, secret: string): Promise<void> {
    const { redis, credentials, log } = this.parts;
    const issued = await this.findSecret(kind, secret);
    if (!issued) throw new errors.InvalidGrant('it has just expired');
    const { accountId: user, grantId, clientId, rotations = 0 } = issued;
    // Listed before it can work, so that there is never a working grant that nobody can revoke.
    if (kind === 'code')
      await credentials.addGrant(user, grantId, String((await this.clients.allowed(clientId))?.client_name));
    const link = await this.presentLink(keys.grant(grantId), kind === 'code' ? 0 : rotations + 1, Date.now(), RACE_MS);
    if (link === 'reused')
      log.warn({ credential: grantId, reused: kind }, 'revoking a grant whose code or refresh token was used again');
    if (link === 'reused' || link === 'revoked') await this.revoke(user, grantId);
    if (link !== 'fresh') throw new errors.InvalidGrant(link);
    await redis.pexpire(keys.grantSecret(kind, sha256(secret)), USED_MS, 'LT');
  }

  /** Stored like an agent key, so that checking it takes neither this module nor the provider. */
  async saveAccessToken(token: string, { accountId, grantId, clientId, aud, exp }: Issued): Promise<void> {
    const access = { client: clientId, audience: String(aud), expiresAt: exp * 1000 };
    const bearer: Bearer = { kind: 'agent', user: accountId, credential: grantId, access };
    await this.parts.redis.set(keys.token(sha256(token)), JSON.stringify(bearer), 'EXAT', exp);
  }

  async findAccessToken(token: string): Promise<Issued | undefined> {
    const bearer = await this.parts.tokens.identify(token);
    if (bearer?.kind !== 'agent' || !bearer.access) return undefined;
    const { client, expiresAt } = bearer.access;
    return { jti: token, accountId: bearer.user, grantId: bearer.credential, clientId: client, exp: expiresAt / 1000 };
  }

  async deleteAccessToken(token: string): Promise<void> {
    await this.parts.redis.del(keys.token(sha256(token)));
    await this.parts.tokens.announceRevocation();
  }
}
