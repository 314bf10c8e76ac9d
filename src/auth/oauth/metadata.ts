// What a client learns before it signs in. Nothing here may import oidc-provider, which loads only when it is needed.

export const SCOPE = 'meetings';
/** Changes nothing, since every grant has refresh tokens, but some clients look for it. */
export const OFFLINE_SCOPE = 'offline_access';
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

export const PATHS = {
  resourceMetadata: '/.well-known/oauth-protected-resource',
  serverMetadata: '/.well-known/oauth-authorization-server',
  authorization: '/oauth/authorize',
  consent: '/oauth/consent',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
} as const;

/** The audience of every access token. */
export const resourceOf = (publicUrl: string): string => `${publicUrl}/mcp`;

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

export const isLoopback = ({ hostname }: URL): boolean => LOOPBACK_NAMES.includes(hostname);

/** The addresses that are the public one: a person types `localhost` for `127.0.0.1`, and a client checks the resource. */
export function namesOf(publicUrl: string): string[] {
  const url = new URL(publicUrl);
  if (url.protocol !== 'http:' || !isLoopback(url)) return [publicUrl];
  return LOOPBACK_NAMES.map((name) => publicUrl.replace(url.hostname, name));
}

export function challengeOf(base: string, { tokenRefused }: { tokenRefused: boolean }): string {
  const error = tokenRefused ? 'error="invalid_token", ' : '';
  return `Bearer ${error}resource_metadata="${base}${PATHS.resourceMetadata}/mcp", scope="${SCOPE}"`;
}

/** RFC 9728. `base` is one of the public URL's names. */
export function resourceMetadataOf(publicUrl: string, base: string): Record<string, unknown> {
  return {
    resource: resourceOf(base),
    resource_name: 'Earshot',
    authorization_servers: [publicUrl],
    scopes_supported: [SCOPE],
    bearer_methods_supported: ['header'],
  };
}

/** RFC 8414. The provider's own document would also offer OpenID Connect, which Earshot does not serve. */
export function serverMetadataOf(publicUrl: string): Record<string, unknown> {
  return {
    issuer: publicUrl,
    authorization_endpoint: publicUrl + PATHS.authorization,
    token_endpoint: publicUrl + PATHS.token,
    registration_endpoint: publicUrl + PATHS.registration,
    revocation_endpoint: publicUrl + PATHS.revocation,
    scopes_supported: [SCOPE, OFFLINE_SCOPE],
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none'],
    revocation_endpoint_auth_methods_supported: ['none'],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: true,
  };
}
