import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Client, errors, type Provider } from 'oidc-provider';
import { EarshotError } from '../../base/errors.ts';
import { Clients, isDocumentId } from './clients.ts';
import { Grants } from './grants.ts';
import { resourceOf } from './metadata.ts';
import type { OAuthParts } from './parts.ts';
import { createProvider, type Pages } from './provider.ts';
import { ALL_SCOPES } from './requests.ts';
import { newSignInId } from './sign-ins.ts';

/** An app's request that waits for a person. Each answer returns the address at which their browser carries on. */
export interface Consent {
  /** The app's own word. */
  appName: string;
  /** The host that published the app's document. A registered app has nobody to vouch for it. */
  publisher?: string;
  redirectUri: string;
  allow(user: string): Promise<string>;
  deny(): Promise<string>;
}

/** Earshot as an OAuth 2.1 authorization server. Importing this file loads oidc-provider. */
export class AuthorizationServer {
  readonly serve: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  readonly clients: Clients;
  private readonly grants: Grants;
  private readonly provider: Provider;

  constructor(
    private readonly parts: OAuthParts,
    pages: Pages,
  ) {
    this.clients = new Clients(parts);
    this.grants = new Grants(parts, this.clients);
    this.provider = createProvider(parts, this.clients, this.grants, pages);
    this.serve = this.provider.callback();
  }

  /** Only the browser that began a request has the cookie that finds it. */
  async consent(request: IncomingMessage, response: ServerResponse): Promise<Consent> {
    const { provider } = this;
    const interaction = await provider.interactionDetails(request, response).catch(asExpired);
    const { params } = interaction;
    const client = await provider.Client.find(String(params.client_id)).catch(asExpired);
    if (!client) throw expired();
    const answer = async (result: typeof interaction.result): Promise<string> => {
      interaction.result = result;
      await interaction.persist();
      return interaction.returnTo;
    };
    return {
      appName: String(client.clientName),
      publisher: isDocumentId(client.clientId) ? new URL(client.clientId).host : undefined,
      redirectUri: String(params.redirect_uri),
      allow: async (user) => {
        const grantId = await this.addSignIn(user, client);
        return answer({ login: { accountId: user }, consent: { grantId } });
      },
      deny: () => answer({ error: 'access_denied', error_description: 'the person did not allow it' }),
    };
  }

  /** Continues the grant that the user gave this app before, so that the app finds its seats and subscriptions again. */
  private async addSignIn(user: string, client: Client): Promise<string> {
    const { Grant } = this.provider;
    const earlierId = await this.grants.givenTo(user, client.clientId);
    const earlier = earlierId ? await Grant.find(earlierId) : undefined;
    if (!earlier) await this.parts.credentials.checkRoom(user);
    await this.clients.allow(client.metadata());
    if (isDocumentId(client.clientId)) await this.clients.permitDocument(client.clientId);
    const grant = earlier ?? new Grant({ accountId: user, clientId: client.clientId });
    grant.jti = newSignInId(earlier?.jti);
    grant.addOIDCScope(ALL_SCOPES);
    grant.addResourceScope(resourceOf(this.parts.publicUrl), ALL_SCOPES);
    return grant.save();
  }
}

const expired = (): EarshotError =>
  new EarshotError('invalid_argument', 'This request has expired, was answered already, or began in another browser.');

function asExpired(error: unknown): never {
  throw error instanceof errors.OIDCProviderError ? expired() : error;
}
