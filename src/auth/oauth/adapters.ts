import { type Adapter, type AdapterFactory, type AdapterPayload, type ClientMetadata, Provider } from 'oidc-provider';
import { SECOND_MS } from '../../base/time.ts';
import { type Clients, isDocumentId } from './clients.ts';
import type { Grants, Issued, SecretKind } from './grants.ts';
import type { OAuthParts } from './parts.ts';
import { Pending } from './pending.ts';
import { plainTokenRequest } from './requests.ts';

const MOST_INTERACTIONS = 5000;

/**
 * A client's document is read for a person to see. Tokens go by the copy that they allowed, or else an outage at the
 * document's host would fail a refresh and sign the app out.
 */
export const readsDocuments = (): boolean => !['token', 'revocation'].includes(Provider.ctx?.oidc.route ?? '');

const nothing = async (): Promise<undefined> => undefined;
const STORES_NOTHING: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

/**
 * Where each of the provider's models is kept. Its sessions are not: Earshot's own says who is signed in, and every
 * authorization asks for consent. Nor does a token need deleting with its grant, without which it is void.
 */
export function adaptersFor({ redis, publicUrl }: OAuthParts, clients: Clients, grants: Grants): AdapterFactory {
  const interactions = new Pending<AdapterPayload>(redis, 'interaction', MOST_INTERACTIONS);
  const secrets = (kind: SecretKind): Partial<Adapter> => ({
    upsert: (secret, issued) => grants.saveSecret(kind, secret, issued as Issued),
    find: (secret) => {
      // The provider has no hook between reading a token request and judging it, other than this lookup.
      plainTokenRequest(Provider.ctx?.oidc.params ?? {}, publicUrl);
      return grants.findSecret(kind, secret);
    },
    consume: (secret) => grants.use(kind, secret),
  });
  const adapters: Record<string, Partial<Adapter>> = {
    Client: {
      upsert: (_, client) => clients.register(client as ClientMetadata),
      find: async (id) => (isDocumentId(id) && readsDocuments() ? undefined : clients.registered(id)),
    },
    Interaction: {
      upsert: (id, interaction, seconds = 0) => interactions.put(id, interaction, Math.max(seconds, 1) * SECOND_MS),
      find: (id) => interactions.get(id),
      destroy: (id) => interactions.delete(id),
    },
    Grant: {
      upsert: (id, grant) => grants.offer(id, grant),
      find: (id) => grants.find(id),
      destroy: (id) => grants.end(id),
    },
    AuthorizationCode: secrets('code'),
    RefreshToken: secrets('refresh'),
    AccessToken: {
      upsert: (token, issued) => grants.saveAccessToken(token, issued as Issued),
      find: (token) => grants.findAccessToken(token),
      destroy: (token) => grants.deleteAccessToken(token),
    },
  };
  return (model) => ({ ...STORES_NOTHING, ...adapters[model] });
}
