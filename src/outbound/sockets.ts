import { createSecureContext } from 'node:tls';
import { buildConnector, Client } from 'undici';
import { publicLookup, type Target } from './address-guard.ts';

export const ATTEMPT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 50_000;

/**
 * Kept-alive connections, one request on each. undici's own pool scans every busy connection of an origin for each
 * request, so a thousand hung callbacks would tax the healthy one beside them.
 */
export class Sockets {
  private readonly idle = { trusted: new Map<string, Client[]>(), guarded: new Map<string, Client[]>() };
  private connectors: Record<'trusted' | 'guarded', buildConnector.connector> | undefined;
  private closed = false;

  reuse(target: Target): Client | undefined {
    return this.idle[kindOf(target)].get(target.origin)?.pop();
  }

  open(target: Target): Client {
    this.connectors ??= buildConnectors();
    const client = new Client(target.origin, {
      connect: this.connectors[kindOf(target)],
      keepAliveTimeout: KEEP_ALIVE_MS,
      keepAliveMaxTimeout: KEEP_ALIVE_MS,
      // The sender has one deadline for the whole exchange.
      headersTimeout: 0,
      bodyTimeout: 0,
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

function buildConnectors(): Record<'trusted' | 'guarded', buildConnector.connector> {
  const shared = { timeout: 2 * ATTEMPT_TIMEOUT_MS, secureContext: createSecureContext() };
  return { trusted: buildConnector(shared), guarded: buildConnector({ ...shared, lookup: publicLookup() }) };
}
