import { generateKeyPairSync } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import type { ParsedUrlQuery } from 'node:querystring';
import { type Configuration, errors, type KoaContextWithOIDC, Provider } from 'oidc-provider';
import { EarshotError, messageOf } from '../../base/errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../base/time.ts';
import { explain } from '../../redis/failures.ts';
import { adaptersFor, readsDocuments } from './adapters.ts';
import { type Clients, NeedsManager, reduceClient } from './clients.ts';
import { Grants } from './grants.ts';
import { GRANT_TYPES, namesOf, OFFLINE_SCOPE, PATHS, resourceOf, SCOPE } from './metadata.ts';
import type { OAuthParts } from './parts.ts';

/** The HTML that the provider needs from the HTTP layer. */
export interface Pages {
  headers: Record<string, string>;
  problem(message: string): string;
  /** Asks a manager whether to fetch the client metadata document at this address. */
  document(url: string): string;
}

export const ALL_SCOPES = `${SCOPE} ${OFFLINE_SCOPE}`;

const seconds = (ms: number): number => ms / SECOND_MS;
const LIFETIMES: Configuration['ttl'] = {
  Interaction: seconds(15 * MINUTE_MS),
  Session: 1,
  AuthorizationCode: seconds(2 * MINUTE_MS),
  AccessToken: seconds(HOUR_MS),
  RefreshToken: seconds(90 * DAY_MS),
  // Until it is revoked.
  Grant: seconds(36_500 * DAY_MS),
};

const OFF = { enabled: false };

export function createProvider(parts: OAuthParts, clients: Clients, pages: Pages): Provider {
  const { publicUrl, redis, vault, log } = parts;
  const provider = new Provider(publicUrl, {
    adapter: adaptersFor(redis, clients, new Grants(parts, clients)),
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
    if (ctx.method !== 'POST') ctx.query = plainRequest(ctx.query);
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
  const spellings = namesOf(publicUrl).flatMap((base) => [resourceOf(base), `${resourceOf(base)}/`, base, `${base}/`]);
  return {
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03', allowFetch: async () => readsDocuments() },
    registration: { enabled: true, issueRegistrationAccessToken: false },
    revocation: { enabled: true, allowedPolicy: (_, client, token) => token.clientId === client.clientId },
    resourceIndicators: {
      enabled: true,
      defaultResource: (_ctx, _client, granted) => granted?.[0] ?? audience,
      useGrantedResource: () => true,
      getResourceServerInfo: (_, resource) => {
        if (!spellings.includes(resource)) throw new errors.InvalidTarget(`the only resource here is ${audience}`);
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

const KEPT_PARAMETERS = [
  'client_id',
  'redirect_uri',
  'response_type',
  'state',
  'code_challenge',
  'code_challenge_method',
  'resource',
];

/** Clients ask for all sorts of scopes, or none, and add OpenID Connect's parameters. There is one thing to be had. */
function plainRequest(query: ParsedUrlQuery): ParsedUrlQuery {
  return {
    ...Object.fromEntries(Object.entries(query).filter(([name]) => KEPT_PARAMETERS.includes(name))),
    scope: String(query.scope).includes(OFFLINE_SCOPE) ? ALL_SCOPES : SCOPE,
    // Without `consent` the provider would drop `offline_access`.
    prompt: query.prompt === 'none' ? 'none' : 'consent',
  };
}
