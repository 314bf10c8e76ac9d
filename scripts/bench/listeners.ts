import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Webhook } from 'standardwebhooks';
import { SECRET } from '../../test/support/agent.ts';
import { certificate } from '../../test/support/certificate.ts';

/** How a callback answers: at once, after 300 ms as ChatGPT's do, never, or with a 200 whose body never ends. */
type Manner = 'quick' | 'slow' | 'hung' | 'drip';

interface Expected {
  sentAt: number;
  listeners: number;
  /** By subscription, so that a repeat does not count. */
  latenciesMs: Map<string, number>;
  arrived(): void;
}

export const SLOW_MS = 300;
const VERIFY_EVERY = 200;
const GIVE_UP_MS = 120_000;
const MARK = Buffer.from('"text":"#');

export const textOf = (chars: number, start = ''): string =>
  start.padEnd(chars, 'The migration looks right to me, but the index on "orders" is missing. ');

/** The HTTPS receiver that every contender sends to. It notes when each numbered message reaches each callback. */
export class Listeners {
  /** The requests that are being left unanswered or unfinished. */
  readonly hung: ServerResponse[] = [];
  private readonly expected = new Map<number, Expected>();
  private readonly verifier = new Webhook(SECRET);
  private readonly server: Server;
  private lastNumber = 0;
  private received = 0;

  private constructor(tls: { cert: string; key: string }) {
    this.server = createServer({ ...tls, keepAliveTimeout: 600_000 }, (request, response) => {
      const chunks: Buffer[] = [];
      request.on('data', (chunk) => chunks.push(chunk));
      request.on('end', () => this.receive(request, Buffer.concat(chunks), response));
    });
  }

  static async start(): Promise<Listeners> {
    const listeners = new Listeners(await certificate());
    await once(listeners.server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
    return listeners;
  }

  get origin(): string {
    return `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** All the same, because the SDK's extension challenges only a few URLs a minute. */
  urls(count: number, manner: Manner = 'quick'): string[] {
    return Array(count).fill(`${this.origin}/${manner}`);
  }

  /** Says one message, and returns how long it took to reach each listener. Fails if one never gets it. */
  async hear(say: (text: string) => Promise<unknown>, listeners: number, chars = 400): Promise<number[]> {
    const number = ++this.lastNumber;
    const latenciesMs = new Map<string, number>();
    let timer: NodeJS.Timeout | undefined;
    const arrival = new Promise<void>((arrived, reject) => {
      this.expected.set(number, { sentAt: performance.now(), listeners, latenciesMs, arrived });
      timer = setTimeout(() => reject(new Error(`A message reached ${latenciesMs.size} of ${listeners}.`)), GIVE_UP_MS);
    });
    await Promise.all([say(textOf(chars, `#${number} `)), arrival]).finally(() => clearTimeout(timer));
    this.expected.delete(number);
    return [...latenciesMs.values()];
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private receive({ url = '', headers }: IncomingMessage, body: Buffer, response: ServerResponse): void {
    const now = performance.now();
    if (++this.received % VERIFY_EVERY === 1) this.verifier.verify(body, headers as Record<string, string>);
    const mark = body.indexOf(MARK);
    if (mark < 0) return void response.end(JSON.stringify({ challenge: JSON.parse(body.toString()).challenge }));
    if (url === '/drip') response.write(' ');
    if (url === '/hung' || url === '/drip') return void this.hung.push(response);

    const expected = this.expected.get(Number.parseInt(body.toString('latin1', mark + MARK.length, mark + 20), 10));
    const subscription = headers['x-mcp-subscription-id'] as string;
    if (expected && expected.latenciesMs.set(subscription, now - expected.sentAt).size === expected.listeners)
      expected.arrived();
    if (url === '/slow') setTimeout(() => response.end(), SLOW_MS);
    else response.end();
  }
}
