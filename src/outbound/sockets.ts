import { createSecureContext } from 'node:tls';
import { buildConnector, Client } from 'undici';
import type { Log } from '../base/log.ts';
import { publicAddresses, type Target, toLookup } from './address-guard.ts';
import { ProxyError, proxyConnector, usesProxy } from './proxy.ts';

export const ATTEMPT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 50_000;

type Connectors = Record<'trusted' | 'guarded', buildConnector.connector>;

/**
 * Kept-alive connections, one request on each. undici's own pool scans every busy connection of an origin for each
 * request, so a thousand hung callbacks would tax the healthy one beside them.
 */
export class Sockets {
  private readonly idle = { trusted: new Map<string, Client[]>(), guarded: new Map<string, Client[]>() };
  private connectors: { direct: Connectors; proxied?: Connectors } | undefined;
  private closed = false;

  constructor(
    private readonly log: Log,
    private readonly proxyUrl: string | undefined,
  ) {}

  reuse(target: Target): Client | undefined {
    return this.idle[kindOf(target)].get(target.origin)?.pop();
  }

  open(target: Target): Client {
    this.connectors ??= buildConnectors(this.proxyUrl);
    const { direct, proxied } = this.connectors;
    const client = new Client(target.origin, {
      connect: (proxied && usesProxy(target.origin) ? proxied : direct)[kindOf(target)],
      keepAliveTimeout: KEEP_ALIVE_MS,
      keepAliveMaxTimeout: KEEP_ALIVE_MS,
      // The sender has one deadline for the whole exchange.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    client.on('connectionError', (_origin, _targets, error) => {
      if (error instanceof ProxyError) this.log.warn({ origin: target.origin }, error.message);
    });
    return client.on('disconnect', () => this.forget(target, client));
  }

  keep(target: Target, client: Client): void {
    if (this.closed) return void client.destroy();
    const byOrigin = this.idle[kindOf(target)];
    const clients = byOrigin.get(target.origin);
    if (clients) clients.push(client);
    else byOrigin.set(target.origin, [client]);
  }

  async close(): Promise<void> {
    this.closed = true;
    const clients = Object.values(this.idle).flatMap((byOrigin) => [...byOrigin.values()].flat());
    await Promise.all(clients.map((client) => client.destroy()));
  }

  private forget(target: Target, client: Client): void {
    const byOrigin = this.idle[kindOf(target)];
    const clients = byOrigin.get(target.origin) ?? [];
    const index = clients.indexOf(client);
    if (index >= 0) clients.splice(index, 1);
    if (clients.length === 0) byOrigin.delete(target.origin);
  }
}

const kindOf = (target: Target): 'trusted' | 'guarded' => (target.trusted ? 'trusted' : 'guarded');

function buildConnectors(proxyUrl: string | undefined): { direct: Connectors; proxied?: Connectors } {
  const shared = { timeout: 2 * ATTEMPT_TIMEOUT_MS, secureContext: createSecureContext() };
  const addressesOf = publicAddresses();
  const direct = {
    trusted: buildConnector(shared),
    guarded: buildConnector({ ...shared, lookup: toLookup(addressesOf) }),
  };
  if (!proxyUrl) return { direct };
  const proxy = new URL(proxyUrl);
  const proxied = {
    // The operator vouches for a trusted name, so the proxy may resolve it.
    trusted: proxyConnector(proxy, async (hostname) => [hostname], direct.trusted),
    guarded: proxyConnector(proxy, addressesOf, direct.guarded),
  };
  return { direct, proxied };
}
