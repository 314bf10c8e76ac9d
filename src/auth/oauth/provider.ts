import { generateKeyPairSync } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import { type Configuration, errors, type KoaContextWithOIDC, Provider } from 'oidc-provider';
import { EarshotError, messageOf } from '../../base/errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../base/time.ts';
import { explain } from '../../redis/failures.ts';
import { adaptersFor, readsDocuments } from './adapters.ts';
import { type Clients, NeedsManager, reduceClient } from './clients.ts';
import { type Grants, REFRESH_TOKEN_MS } from './grants.ts';
import { GRANT_TYPES, OFFLINE_SCOPE, PATHS, resourceOf, SCOPE } from './metadata.ts';
import type { OAuthParts } from './parts.ts';
import { ALL_SCOPES, isOwnResource, plainAuthorizationRequest } from './requests.ts';

/** The HTML that the provider needs from the HTTP layer. */
export interface Pages {
  headers: Record<string, string>;
  problem(message: string): string;
  /** Asks a manager whether to fetch the client metadata document at this address. */
  document(url: string): string;
}

const seconds = (ms: number): number => ms / SECOND_MS;
const LIFETIMES: Configuration['ttl'] = {
  Interaction: seconds(15 * MINUTE_MS),
  Session: 1,
  AuthorizationCode: seconds(2 * MINUTE_MS),
  AccessToken: seconds(HOUR_MS),
  RefreshToken: seconds(REFRESH_TOKEN_MS),
  // Until it is revoked.
  Grant: seconds(36_500 * DAY_MS),
};

const OFF = { enabled: false };

export function createProvider(parts: OAuthParts, clients: Clients, grants: Grants, pages: Pages): Provider {
  const { publicUrl, vault, log } = parts;
  const provider = new Provider(publicUrl, {
    adapter: adaptersFor(parts, clients, grants),
    routes: {
      authorization: PATHS.authorization,
      token: PATHS.token,
      registration: PATHS.registration,
      revocation: PATHS.revocation,
    },
    interactions: { url: (_, { uid }) => `${publicUrl}${PATHS.consent}/${uid}` },
    cookies: {
      keys: [vault.tag('oauth', 'cookies')],
      names: { session: 'earshot_oauth', interaction: 'earshot_consent', resume: 'earshot_resume' },
      long: { httpOnly: true, sameSite: 'lax', path: PATHS.authorization },
    },
    // Tokens are opaque and there are no ID tokens, so this key signs nothing. The provider accepts no client without one.
    jwks: { keys: [generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' })] },
    ttl: LIFETIMES,
    scopes: [SCOPE, OFFLINE_SCOPE],
    responseTypes: ['code'],
    clientAuthMethods: ['none'],
    clientDefaults: {
      grant_types: GRANT_TYPES,
      token_endpoint_auth_method: 'none',
      id_token_signed_response_alg: 'EdDSA',
    },
    extraClientMetadata: {
      properties: ['client_name'],
      validator: (_ctx, _key, _value, client) => reduceClient(client),
    },
    features: featuresFor(publicUrl),
    pkce: { required: () => true },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    clientBasedCORS: () => false,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    // Outside the provider's own routes only the consent page asks, about a client that has already got this far.
    fetch: (url) => clients.fetchDocument(String(url), { checked: !Provider.ctx }),
    renderError: (ctx, { error, error_description }, { cause }) => {
      ctx.set(pages.headers);
      if (cause instanceof NeedsManager && ctx.oidc.route === 'authorization') {
        ctx.status = 200;
        ctx.body = pages.document(String(ctx.query.client_id));
      } else if (cause instanceof EarshotError) ctx.body = pages.problem(cause.message);
      else ctx.body = pages.problem(`The app's request was refused: ${error_description ?? error}.`);
    },
  });

  serveAt(provider, new URL(publicUrl));
  provider.use((ctx, next) => {
    // By method, since the routers take a path in any case and with a last slash. Only authorizing is not a POST.
    if (ctx.method !== 'POST') ctx.query = plainAuthorizationRequest(ctx.query, publicUrl);
    return next();
  });
  provider.on('server_error', (ctx: KoaContextWithOIDC, error) => {
    const { code, message } = explain(error, log);
    if (code !== 'unavailable' || ctx.method !== 'POST') return;
    ctx.status = 503;
    ctx.body = { error: 'temporarily_unavailable', error_description: message };
  });
  // Koa's own event, mostly for a client that hung up. With no listener it would print a stack.
  (provider as EventEmitter).on('error', (error: unknown) =>
    log.debug({ cause: messageOf(error) }, 'an OAuth request broke off'),
  );
  return provider;
}

function featuresFor(publicUrl: string): Configuration['features'] {
  const audience = resourceOf(publicUrl);
  return {
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03', allowFetch: async () => readsDocuments() },
    registration: { enabled: true, issueRegistrationAccessToken: false },
    revocation: { enabled: true, allowedPolicy: (_, client, token) => token.clientId === client.clientId },
    resourceIndicators: {
      enabled: true,
      defaultResource: (_ctx, _client, granted) => granted?.[0] ?? audience,
      useGrantedResource: () => true,
      getResourceServerInfo: (_, resource) => {
        if (!isOwnResource(resource, publicUrl))
          throw new errors.InvalidTarget(`the only resource here is ${audience}`);
        return { audience, scope: ALL_SCOPES, accessTokenFormat: 'opaque' };
      },
    },
    devInteractions: OFF,
    dPoP: OFF,
    pushedAuthorizationRequests: OFF,
    rpInitiatedLogout: OFF,
    userinfo: OFF,
  };
}

/** The provider builds URLs and cookies from the request. This makes every request look as the public URL says. */
function serveAt(provider: Provider, { protocol, host, href }: URL): void {
  Object.defineProperties(provider.request, {
    protocol: { value: protocol.slice(0, -1) },
    host: { value: host },
    href: { value: href },
  });
}
