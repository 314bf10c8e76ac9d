import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { SECRET } from './agent.ts';
import { certificate } from './certificate.ts';
import { freePort } from './processes.ts';
import { until } from './until.ts';

export interface Delivery {
  at: number;
  headers: IncomingHttpHeaders;
  raw: string;
  body: any;
  /** The message's text, for a `meeting.message`. */
  text?: string;
  /** What it was answered with, unless the test answered by hand. */
  status?: number;
}

/** Returns a status, or nothing after answering (or not answering) by itself. */
export type Respond = (
  delivery: Delivery,
  response: ServerResponse,
) => number | undefined | Promise<number | undefined>;

export const verifies = ({ raw, headers }: Delivery, secret = SECRET) => {
  try {
    return Boolean(new Webhook(secret).verify(raw, headers as Record<string, string>));
  } catch {
    return false;
  }
};

/** One callback URL, with all that was sent to it. */
class Hook {
  readonly challenges: Delivery[] = [];
  readonly attempts: Delivery[] = [];
  onChallenge: Respond = ({ body }, response) => void response.end(JSON.stringify({ challenge: body.challenge }));

  constructor(
    readonly url: string,
    public respond: Respond,
  ) {}

  get taken() {
    return this.attempts.filter(({ status }) => status === 200);
  }

  get texts() {
    return this.taken.flatMap(({ text }) => text ?? []);
  }

  /** Waits until it has taken so many. */
  async takes(count: number, timeoutMs?: number) {
    await until(() => this.taken.length >= count, timeoutMs);
    return this.taken;
  }

  hears(text: string, timeoutMs?: number) {
    return until(() => this.taken.find((delivery) => delivery.text === text), timeoutMs);
  }
}

/** A real HTTPS server on loopback. */
export class Receiver {
  connections = 0;
  private readonly hooks = new Map<string, Hook>();
  readonly server: Server;

  private constructor(
    private readonly port: number,
    private readonly tls?: { cert: string; key: string },
  ) {
    const listener: RequestListener = async (request, response) => {
      const hook = this.hooks.get(request.url!);
      const raw = await text(request).catch(() => '');
      if (!hook || !raw) return void response.writeHead(404).end();
      const body = JSON.parse(raw);
      const delivery: Delivery = {
        at: Date.now(),
        headers: request.headers,
        raw,
        body,
        text: body.data?.message?.text,
      };
      const isChallenge = body.type === 'verification';
      (isChallenge ? hook.challenges : hook.attempts).push(delivery);
      delivery.status = await (isChallenge ? hook.onChallenge : hook.respond)(delivery, response);
      if (delivery.status) response.writeHead(delivery.status).end();
    };
    const options = { keepAliveTimeout: 60_000 };
    this.server = tls ? createTlsServer({ ...tls, ...options }, listener) : createServer(options, listener);
    this.server.on(tls ? 'secureConnection' : 'connection', () => this.connections++);
  }

  static async start(tls?: { cert: string; key: string }) {
    return new Receiver(await freePort(), tls ?? (await certificate())).listen();
  }

  /** Without TLS, for tests that open connections by the thousand. */
  static async startPlain() {
    return new Receiver(await freePort()).listen();
  }

  get origin() {
    return `${this.tls ? 'https' : 'http'}://127.0.0.1:${this.port}`;
  }

  hook(respond: Respond = () => 200) {
    const path = `/hook/${this.hooks.size}`;
    const hook = new Hook(this.origin + path, respond);
    this.hooks.set(path, hook);
    return hook;
  }

  async listen() {
    await once(this.server.listen({ port: this.port, host: '127.0.0.1', backlog: 4096 }), 'listening');
    return this;
  }

  async stop() {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    // A connection that is still in its TLS handshake is not among them yet.
    const closing = setInterval(() => this.server.closeAllConnections(), 20);
    await closed;
    clearInterval(closing);
  }
}
