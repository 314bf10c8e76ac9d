import type { IncomingMessage } from 'node:http';
import { EarshotError } from '../base/errors.ts';

export const urlHostOf = (host: string): string => (host.includes(':') ? `[${host}]` : host);

/** Keeps other sites out: by Host against DNS rebinding, and by Origin against their pages. Forwarding headers are never read. */
export class Origins {
  private readonly hostnames: Set<string>;
  private readonly publicHost: string;

  constructor(
    private readonly publicUrl: string,
    listenHost: string,
  ) {
    const { host, hostname } = new URL(publicUrl);
    this.publicHost = host;
    this.hostnames = new Set(['localhost', '127.0.0.1', '[::1]', urlHostOf(listenHost).toLowerCase(), hostname]);
  }

  checkHost({ headers }: IncomingMessage): void {
    if (!this.hostnames.has((headers.host ?? '').replace(/:\d+$/, '').toLowerCase())) {
      throw new EarshotError(
        'forbidden',
        'Earshot does not answer to this Host. To serve it there, set EARSHOT_PUBLIC_URL.',
      );
    }
  }

  /** The address at which this request reached Earshot: the public one, or a local one beside it. */
  baseOf({ headers }: IncomingMessage): string {
    return headers.host?.toLowerCase() === this.publicHost ? this.publicUrl : `http://${headers.host}`;
  }

  checkOrigin(request: IncomingMessage, { required = false } = {}): void {
    const { origin } = request.headers;
    if (origin === undefined ? required : origin !== this.publicUrl && origin !== this.baseOf(request)) {
      throw new EarshotError('forbidden', `This request's Origin must be Earshot's own, ${this.publicUrl}.`);
    }
  }
}
