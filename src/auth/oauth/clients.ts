import { type ClientMetadata, errors } from 'oidc-provider';
import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { DAY_MS, MINUTE_MS } from '../../base/time.ts';
import { oneLine } from '../../meetings/seats/names.ts';
import { type Target, toTarget } from '../../outbound/address-guard.ts';
import { keys } from '../../redis/keys.ts';
import { Quota } from '../../redis/quota.ts';
import type { OAuthParts } from './parts.ts';
import { Pending } from './pending.ts';

const MOST_PENDING = 1000;
const PENDING_MS = 7 * DAY_MS;
const MOST_REDIRECT_CHARS = 4096;
const FETCHES_PER_MINUTE = 120;
const PERMITTED_MS = 15 * MINUTE_MS;

/** The document is one that Earshot fetches only when a manager asks. */
export class NeedsManager extends EarshotError {
  constructor() {
    super('unauthorized', "Earshot fetches this app's metadata document only when a manager asks.");
  }
}

/** A client that publishes a metadata document has its address for an id. */
export const isDocumentId = (clientId: string): boolean => /^https:\/\//i.test(clientId);

const KEPT = ['client_id', 'client_id_issued_at', 'client_name', 'redirect_uris'];
// A document that rules `none` out is refused. A registration is told instead that it got `none`.
const KEPT_OF_DOCUMENTS = [...KEPT, 'token_endpoint_auth_method', 'token_endpoint_auth_methods_supported'];

/**
 * Cuts a client down to its name and redirects, so that the defaults fill in the rest. No client then has a secret,
 * another flow, or a further URL for Earshot to fetch or show.
 */
export function reduceClient(client: ClientMetadata): void {
  const kept = isDocumentId(client.client_id) ? KEPT_OF_DOCUMENTS : KEPT;
  for (const field of Object.keys(client)) if (!kept.includes(field)) delete client[field];
  if (
    ![client.token_endpoint_auth_methods_supported ?? client.token_endpoint_auth_method ?? 'none']
      .flat()
      .includes('none')
  )
    throw new errors.InvalidClientMetadata('token_endpoint_auth_method must allow none');
  if (JSON.stringify(client.redirect_uris ?? []).length > MOST_REDIRECT_CHARS)
    throw new errors.InvalidClientMetadata(`redirect_uris has a limit of ${MOST_REDIRECT_CHARS} characters in all`);
  // A native client may use loopback on any port and its own scheme, and no plain http to anywhere else.
  const hosted = [client.redirect_uris].flat().every((uri) => String(uri).startsWith('https://'));
  client.application_type = hosted ? 'web' : 'native';
  const name = typeof client.client_name === 'string' ? oneLine(client.client_name) : '';
  client.client_name = [...name].slice(0, LIMITS.nameChars).join('') || 'Unnamed app';
}

/** The apps that may ask for a grant. One that a person has allowed is kept for good; the rest are bounded. */
export class Clients {
  private readonly pending: Pending<ClientMetadata>;
  private readonly permitted: Pending<true>;
  private readonly fetches: Quota;

  constructor(private readonly parts: OAuthParts) {
    this.pending = new Pending(parts.redis, 'client', MOST_PENDING);
    this.permitted = new Pending(parts.redis, 'document', MOST_PENDING);
    this.fetches = new Quota(parts.redis, 'client-documents', FETCHES_PER_MINUTE, 'fetches of client documents');
  }

  register(client: ClientMetadata): Promise<void> {
    return this.pending.put(client.client_id, client, PENDING_MS);
  }

  async registered(id: string): Promise<ClientMetadata | undefined> {
    return (await this.allowed(id)) ?? this.pending.get(id);
  }

  async allow(client: ClientMetadata): Promise<void> {
    await this.parts.redis.set(keys.allowedClient(sha256(client.client_id)), JSON.stringify(client));
  }

  async allowed(id: string): Promise<ClientMetadata | undefined> {
    const stored = await this.parts.redis.get(keys.allowedClient(sha256(id)));
    return stored ? JSON.parse(stored) : undefined;
  }

  /** Call only for a manager. */
  async permitDocument(url: string): Promise<void> {
    if (URL.canParse(url)) await this.permitted.put(new URL(url).href, true, PERMITTED_MS);
  }

  /** Anyone can name a document, so it takes a manager to fetch one from a trusted origin, or beyond the quota. */
  async fetchDocument(url: string, { checked }: { checked: boolean }): Promise<Response> {
    const { trustedOrigins } = this.parts;
    const target = documentTarget(url, trustedOrigins);
    const { href, origin } = new URL(url);
    if (!checked && !(await this.permitted.get(href))) {
      if (trustedOrigins.includes(origin)) throw new NeedsManager();
      await this.fetches.take('').catch((error) => {
        throw error instanceof EarshotError && error.code === 'rate_limited' ? new NeedsManager() : error;
      });
    }
    const headers = ['accept', 'application/json', 'user-agent', 'earshot'];
    const answer = await this.parts.sender.send(target, { method: 'GET', headers, keepAnswer: true });
    if (answer.failure) throw unfetched(`could not be fetched (${answer.failure})`);
    if (answer.status !== 200) throw unfetched(`was answered with HTTP ${answer.status}`);
    if (answer.body === undefined) throw unfetched('was too large or cut short');
    return new Response(answer.body, { headers: { 'cache-control': String(answer.headers['cache-control'] ?? '') } });
  }
}

const unfetched = (problem: string): EarshotError =>
  new EarshotError('invalid_argument', `The app's metadata document ${problem}.`);

function documentTarget(url: string, trustedOrigins: readonly string[]): Target {
  try {
    return toTarget(url, trustedOrigins);
  } catch {
    throw unfetched(
      `must be at a public address of ${LIMITS.callbackUrlChars} characters at most. For a local one, add its origin to EARSHOT_TRUSTED_CALLBACK_ORIGINS`,
    );
  }
}
