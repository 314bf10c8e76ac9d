import { on, once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import type { Message } from '../../meetings/types.ts';

export interface Post {
  headers: Record<string, string>;
  raw: string;
  body: { type?: string; challenge?: string; data?: { message: Message } };
  answer(status: number, body?: object): void;
}

const PATIENCE_MS = 30_000;

/** An agent's HTTPS callback on loopback, which the demo answers by hand. */
export class Receiver {
  private readonly server: Server;
  private readonly requests: AsyncIterator<unknown[]>;

  constructor(
    tls: { cert: string; key: string },
    private readonly secret: string,
  ) {
    this.server = createServer(tls);
    this.requests = on(this.server, 'request');
  }

  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The next request. Throws unless one comes, and its signature holds. */
  async next(): Promise<Post> {
    const arrival = await Promise.race([this.requests.next(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    if (!arrival) throw new Error(`Nothing reached the receiver in ${PATIENCE_MS / 1000} s.`);
    const [request, response] = arrival.value as [IncomingMessage, ServerResponse];
    const signed = { headers: request.headers as Post['headers'], raw: await text(request) };
    if (!this.verifies(signed)) throw new Error("A request's signature did not verify.");
    return {
      ...signed,
      body: JSON.parse(signed.raw),
      answer: (status, body) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
    };
  }

  verifies({ raw, headers }: Pick<Post, 'raw' | 'headers'>): boolean {
    try {
      new Webhook(this.secret).verify(raw, headers);
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
