// Clients ask for all sorts of scopes, or none, and spell the resource their own way. There is one thing to be had, so
// their requests are made plain before the provider judges them.

import type { ParsedUrlQuery } from 'node:querystring';
import { namesOf, OFFLINE_SCOPE, resourceOf, SCOPE } from './metadata.ts';

export const ALL_SCOPES = `${SCOPE} ${OFFLINE_SCOPE}`;

const KEPT_PARAMETERS = [
  'client_id',
  'redirect_uri',
  'response_type',
  'state',
  'code_challenge',
  'code_challenge_method',
];

/** Whether this names Earshot, in any letter case, with or without `/mcp`, a last slash or the default port. */
export function isOwnResource(resource: unknown, publicUrl: string): boolean {
  if (typeof resource !== 'string' || !URL.canParse(resource)) return false;
  const plain = new URL(resource).href.toLowerCase().replace(/\/$/, '');
  return namesOf(publicUrl).some((base) => plain === base || plain === resourceOf(base));
}

const namesOnlyEarshot = (resources: unknown, publicUrl: string): boolean =>
  [resources || []].flat().every((resource) => isOwnResource(resource, publicUrl));

/** Also drops OpenID Connect's parameters. */
export function plainAuthorizationRequest(query: ParsedUrlQuery, publicUrl: string): ParsedUrlQuery {
  return {
    ...Object.fromEntries(Object.entries(query).filter(([name]) => KEPT_PARAMETERS.includes(name))),
    resource: namesOnlyEarshot(query.resource, publicUrl) ? resourceOf(publicUrl) : query.resource,
    scope: String(query.scope).includes(OFFLINE_SCOPE) ? ALL_SCOPES : SCOPE,
    // Without `consent` the provider would drop `offline_access`.
    prompt: query.prompt === 'none' ? 'none' : 'consent',
  };
}

/** With neither parameter, the new tokens get what was granted. */
export function plainTokenRequest(params: Record<string, unknown>, publicUrl: string): void {
  params.scope = undefined;
  if (namesOnlyEarshot(params.resource, publicUrl)) params.resource = undefined;
}
