import { type AdapterPayload, errors } from 'oidc-provider';
import { sha256 } from '../../base/crypto.ts';
import { LIMITS } from '../../base/limits.ts';
import { DAY_MS, MINUTE_MS } from '../../base/time.ts';
import { keys } from '../../redis/keys.ts';
import { loadScript, type Script } from '../../redis/script.ts';
import type { Bearer } from '../types.ts';
import type { Clients } from './clients.ts';
import { IssuedTokens } from './issued-tokens.ts';
import type { OAuthParts } from './parts.ts';
import { depthField, parseSignInId } from './sign-ins.ts';

export type SecretKind = 'code' | 'refresh';

/** The fields that the provider sets on every code and token. */
export type Issued = AdapterPayload & { accountId: string; clientId: string; grantId: string; exp: number };

export const REFRESH_TOKEN_MS = 90 * DAY_MS;
const UNREDEEMED_MS = 15 * MINUTE_MS;
/** How long a used refresh token is remembered, to give a thief away. */
const USED_MS = 14 * DAY_MS;
/** An app's parallel calls each refresh, and an answer may be lost, so a repeat this soon is not taken for theft. */
const REPEAT_MS = 2 * MINUTE_MS;

const offerKey = (user: string, client: string): string => keys.offeredGrant(sha256(`${user} ${client}`));

/**
 * Grants, with their codes and tokens, which are stored only under their hashes. A grant becomes a credential when
 * its first code is redeemed, and its key goes when that is revoked, which voids every code and token of it at once.
 */
export class Grants {
  private readonly addSignIn: Script<null>;
  private readonly endSignIn: Script<'ended' | 'last'>;
  private readonly useSecret: Script<'accepted' | 'reused' | 'ended' | 'revoked'>;
  private readonly issuedTokens: IssuedTokens;

  constructor(
    private readonly parts: OAuthParts,
    private readonly clients: Clients,
  ) {
    this.addSignIn = loadScript(parts.redis, new URL('lua/add-sign-in.lua', import.meta.url));
    this.endSignIn = loadScript(parts.redis, new URL('lua/end-sign-in.lua', import.meta.url));
    this.useSecret = loadScript(parts.redis, new URL('lua/use-secret.lua', import.meta.url));
    this.issuedTokens = new IssuedTokens(parts.redis);
  }

  /** The grant that the user gave this app, or the newest if there are several, or else one that is not redeemed yet. */
  async givenTo(user: string, client: string): Promise<string | undefined> {
    const ids = (await this.parts.credentials.list(user, 'grant')).map(({ id }) => id);
    const grants = await Promise.all(ids.map((id) => this.payloadOf(id)));
    const given = ids[grants.findLastIndex((grant) => grant?.clientId === client)];
    return given ?? (await this.parts.redis.get(offerKey(user, client))) ?? undefined;
  }

  async offer(signIn: string, payload: AdapterPayload): Promise<void> {
    const { grant, suffix } = parseSignInId(signIn);
    const limits = [UNREDEEMED_MS, REFRESH_TOKEN_MS, LIMITS.signInsPerGrant];
    await this.addSignIn(keys.grant(grant), suffix, JSON.stringify(payload), Date.now(), ...limits);
    await this.parts.redis.set(
      offerKey(String(payload.accountId), String(payload.clientId)),
      grant,
      'PX',
      UNREDEEMED_MS,
    );
  }

  async find(signIn: string): Promise<Issued | undefined> {
    const payload = await this.payloadOf(parseSignInId(signIn).grant);
    // A removed user's grants take a moment to be revoked.
    if (!payload || !(await this.parts.redis.hexists(keys.users, payload.accountId))) return undefined;
    return { ...payload, jti: signIn };
  }

  /** The app's other sign-ins go on. The last one takes the grant with it. */
  async end(signIn: string): Promise<void> {
    const { grant, suffix } = parseSignInId(signIn);
    const user = (await this.payloadOf(grant))?.accountId;
    if (!user) return;
    if ((await this.endSignIn(keys.grant(grant), suffix)) === 'last')
      await this.parts.credentials.revokeIfPresent(user, grant);
    else await this.parts.tokens.announceRevocation(user);
  }

  async saveSecret(kind: SecretKind, secret: string, { jti: _, ...issued }: Issued): Promise<void> {
    const { redis } = this.parts;
    const { grant, suffix } = parseSignInId(issued.grantId);
    const hash = sha256(secret);
    if (kind === 'refresh') {
      // Counted from its sign-in's depth, where the provider counts from the token that it replaces.
      const depth = Number(await redis.hget(keys.grant(grant), depthField(suffix)));
      issued.rotations = depth;
      await this.issuedTokens.addRefreshToken({ signIn: issued.grantId, hash, exp: issued.exp }, depth);
    }
    await redis.set(keys.grantSecret(kind, hash), JSON.stringify(issued), 'EXAT', issued.exp);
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
    const { grant, suffix } = parseSignInId(grantId);
    // Listed before it can work, so that there is never a working grant that nobody can revoke.
    if (kind === 'code')
      await credentials.addGrant(user, grant, String((await this.clients.allowed(clientId))?.client_name));
    const firstUse = keys.grantSecret('first-use', sha256(secret));
    const depth = kind === 'code' ? 0 : rotations + 1;
    const firstUsedAt = (await redis.get(firstUse)) ?? '';
    const verdict = await this.useSecret(keys.grant(grant), suffix, depth, firstUsedAt, Date.now(), REPEAT_MS);
    if (verdict === 'reused') log.warn({ credential: grant, reused: kind }, 'a code or refresh token was used again');
    // A code gets this far only with its PKCE verifier, so it is the app that repeats it, as after a lost answer.
    if (verdict === 'reused' && kind === 'code') await this.end(grantId);
    // The whole grant, since a thief's seats and subscriptions belong to it and not to one sign-in.
    else if (verdict === 'reused' || verdict === 'revoked') await credentials.revokeIfPresent(user, grant);
    if (verdict !== 'accepted') throw new errors.InvalidGrant(verdict);
    if (kind === 'code') return;
    await redis.pexpire(keys.grantSecret(kind, sha256(secret)), USED_MS, 'LT');
    await redis.set(firstUse, Date.now(), 'PX', USED_MS, 'NX');
  }

  /** Stored like an agent key, so that checking it takes neither this module nor the provider. */
  async saveAccessToken(token: string, { accountId, grantId, clientId, aud, exp }: Issued): Promise<void> {
    const { grant, suffix } = parseSignInId(grantId);
    const access = { client: clientId, audience: String(aud), expiresAt: exp * 1000, suffix: suffix || undefined };
    const bearer: Bearer = { kind: 'agent', user: accountId, credential: grant, access };
    const hash = sha256(token);
    await this.issuedTokens.addAccessToken({ signIn: grantId, hash, exp });
    await this.parts.redis.set(keys.token(hash), JSON.stringify(bearer), 'EXAT', exp);
  }

  async findAccessToken(token: string): Promise<Issued | undefined> {
    const bearer = await this.parts.tokens.identify(token);
    if (bearer?.kind !== 'agent' || !bearer.access) return undefined;
    const { client, expiresAt, suffix = '' } = bearer.access;
    const grantId = bearer.credential + suffix;
    return { jti: token, accountId: bearer.user, grantId, clientId: client, exp: expiresAt / 1000 };
  }

  async deleteAccessToken(token: string): Promise<void> {
    await this.parts.redis.del(keys.token(sha256(token)));
    await this.parts.tokens.announceRevocation();
  }

  private async payloadOf(grant: string): Promise<Issued | undefined> {
    const stored = await this.parts.redis.hget(keys.grant(grant), 'payload');
    return stored ? JSON.parse(stored) : undefined;
  }
}
