import type { Client, Dispatcher } from 'undici';
import { errnoOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { Target } from './address-guard.ts';
import { ProxyError } from './proxy.ts';
import { ATTEMPT_TIMEOUT_MS, Sockets } from './sockets.ts';

export interface Outbound {
  method: 'GET' | 'POST';
  /** Names alternating with values. */
  headers: string[];
  body?: Buffer;
  keepAnswer?: boolean;
}

export type ConnectionFailure = 'connection_refused' | 'timeout' | 'tls_error';
type Headers = Record<string, string | string[] | undefined>;

export type Answer =
  /** `body` is there when it was asked for and arrived whole, within the limits. */
  | { status: number; headers: Headers; body?: string; failure?: undefined }
  /**
   * `sent` is false if no connection was made. `proxyProblem` is a sentence for the user, when the proxy and not the
   * target is at fault.
   */
  | { failure: ConnectionFailure; sent: boolean; proxyProblem?: string };

const MOST_ANSWER_BYTES = 64 * 1024;
const SOCKET_CLOSED = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);
const TLS_TROUBLE = /CERT|TLS|SSL|SIGNATURE|ISSUER|EPROTO/;

/** The one way out to a URL that a user gave. It follows no redirect, and bounds time and size. */
export class Sender {
  private readonly sockets: Sockets;
  /** Exchanges that are settled, and read the rest of their answer only so that the connection can be used again. */
  private readonly draining: Exchange[] = [];

  constructor(log: Log, proxyUrl?: string) {
    this.sockets = new Sockets(log, proxyUrl);
  }

  send(target: Target, request: Outbound): Promise<Answer> {
    return new Promise((resolve) =>
      new Exchange(this.sockets, this.draining, target, request, resolve).start(this.sockets.reuse(target)),
    );
  }

  close(): Promise<void> {
    for (const exchange of [...this.draining]) timeOut(exchange);
    return this.sockets.close();
  }
}

const timeOut = (exchange: Exchange): void => exchange.abandon('timeout');
/** Timers run before sockets are read, so after a stall an answer that came in time may still be waiting. */
const timeOutAfterReading = (exchange: Exchange): unknown => setImmediate(timeOut, exchange);

class Exchange implements Dispatcher.DispatchHandler {
  private readonly deadline = setTimeout(timeOutAfterReading, ATTEMPT_TIMEOUT_MS, this);
  private client: Client | undefined;
  private reused = false;
  private sent = false;
  private answer: { status: number; headers: Headers; body?: string } | undefined;
  private chunks: Buffer[] | undefined;
  private bytes = 0;

  constructor(
    private readonly sockets: Sockets,
    private readonly draining: Exchange[],
    private readonly target: Target,
    private readonly request: Outbound,
    private readonly resolve: (answer: Answer) => void,
  ) {}

  start(kept?: Client): void {
    const { method, headers, body, keepAnswer } = this.request;
    if (keepAnswer) this.chunks = [];
    this.reused = kept !== undefined;
    this.sent = false;
    this.client = kept ?? this.sockets.open(this.target);
    this.client.dispatch({ origin: this.target.origin, path: this.target.path, method, headers, body }, this);
  }

  onRequestStart(): void {
    this.sent = true;
  }

  onResponseStart(_: unknown, status: number, headers: Headers): void {
    if (status < 200) return;
    this.answer = { status, headers };
    if (this.chunks) return;
    // The status settles the attempt, so a body that drips holds nothing up.
    this.resolve(this.answer);
    if (this.draining.push(this) > LIMITS.drainingAnswers) timeOut(this.draining[0] as Exchange);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes > MOST_ANSWER_BYTES) controller.abort(new Error('The answer is too large.'));
    else this.chunks?.push(chunk);
  }

  onResponseEnd(): void {
    if (!this.client || !this.answer) return;
    this.end();
    this.sockets.keep(this.target, this.client);
    this.client = undefined;
    if (this.chunks) this.answer.body = Buffer.concat(this.chunks).toString();
    this.resolve(this.answer);
  }

  onResponseError(_: unknown, error: Error): void {
    if (!this.client) return;
    const code = errnoOf(error) ?? '';
    // The other side may close an idle connection just as it is taken up again.
    if (this.reused && !this.answer && SOCKET_CLOSED.has(code)) {
      this.discardClient();
      this.start();
    } else if (error instanceof ProxyError) {
      this.abandon('connection_refused', error.message);
    } else {
      this.abandon(TLS_TROUBLE.test(code) ? 'tls_error' : 'connection_refused');
    }
  }

  /** A status that has arrived stands, whatever becomes of the body. */
  abandon(failure: ConnectionFailure, proxyProblem?: string): void {
    this.end();
    this.discardClient();
    this.resolve(this.answer ?? { failure, sent: this.sent, proxyProblem });
  }

  private end(): void {
    clearTimeout(this.deadline);
    const index = this.draining.lastIndexOf(this);
    if (index >= 0) this.draining.splice(index, 1);
  }

  /** Later, because undici is still at work on the client when it reports an error. */
  private discardClient(): void {
    const client = this.client;
    this.client = undefined;
    queueMicrotask(() => client?.destroy());
  }
}
