import type { IncomingMessage } from 'node:http';
import { isLoopback, namesOf } from '../auth/oauth/metadata.ts';
import { EarshotError } from '../base/errors.ts';
import type { Settings } from '../base/settings.ts';

export const urlHostOf = (host: string): string => (host.includes(':') ? `[${host}]` : host);

const hostnameOf = ({ headers }: IncomingMessage): string => (headers.host ?? '').replace(/:\d+$/, '').toLowerCase();

/** Keeps other sites out: by Host against DNS rebinding, and by Origin against their pages. Forwarding headers are never read. */
export class Origins {
  private readonly hostnames: Set<string>;
  /** A proxy may spell out the default port. */
  private readonly publicHosts: string[];

  constructor(
    readonly publicUrl: string,
    private readonly settings: Pick<Settings, 'host' | 'publicUrl' | 'allowedHosts' | 'allowedOrigins'>,
  ) {
    const { host, hostname, port, protocol } = new URL(publicUrl);
    this.publicHosts = [host, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
    this.hostnames = new Set([
      'localhost',
      '127.0.0.1',
      '[::1]',
      urlHostOf(settings.host).toLowerCase(),
      hostname,
      ...settings.allowedHosts,
    ]);
  }

  checkHost(request: IncomingMessage): void {
    if (!this.hostnames.has(hostnameOf(request))) {
      throw new EarshotError(
        'forbidden',
        'Earshot does not answer to this Host. To serve it there, set EARSHOT_PUBLIC_URL, or add it to EARSHOT_ALLOWED_HOSTS.',
      );
    }
  }

  /** The address at which this request reached Earshot: the public one, or a local one beside it. */
  baseOf({ headers }: IncomingMessage): string {
    const host = headers.host?.toLowerCase() ?? '';
    return this.publicHosts.includes(host) ? this.publicUrl : `http://${host}`;
  }

  /** The public URL, in the request's own spelling where it has several. A proxy may have rewritten the Host. */
  publicBaseOf(request: IncomingMessage): string {
    return namesOf(this.publicUrl).find((name) => name === this.baseOf(request)) ?? this.publicUrl;
  }

  /** The address to hand on to this caller. Once a public URL is set, the Host may be a proxy's name for Earshot. */
  baseForLinks(request: IncomingMessage): string {
    const { publicUrl, allowedHosts } = this.settings;
    // A container that calls by an allowed name cannot reach this machine's loopback.
    const keepsOwnHost = !publicUrl || (isLoopback(new URL(publicUrl)) && allowedHosts.includes(hostnameOf(request)));
    return keepsOwnHost ? this.baseOf(request) : this.publicBaseOf(request);
  }

  isFromAllowedApp({ headers }: IncomingMessage): boolean {
    return this.settings.allowedOrigins.includes(headers.origin ?? '');
  }

  checkOrigin(request: IncomingMessage, { required = false } = {}): void {
    const { origin } = request.headers;
    if (origin === undefined ? required : origin !== this.publicUrl && origin !== this.baseOf(request)) {
      throw new EarshotError(
        'forbidden',
        `This request's Origin must be Earshot's own, ${this.publicUrl}. EARSHOT_ALLOWED_ORIGINS can open /mcp and OAuth to others.`,
      );
    }
  }
}
