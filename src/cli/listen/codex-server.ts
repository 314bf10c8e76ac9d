import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent, WebSocket } from 'undici';
import { messageOf, SetupError } from '../../base/errors.ts';
import { VERSION } from '../../base/version.ts';
import { RunFailed } from './retry.ts';

const METHOD_NOT_FOUND = -32601;

/** Codex speaks JSON-RPC without the `jsonrpc` field. */
interface RpcMessage {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

interface Transport {
  send(text: string): void;
  close(): Promise<unknown>;
}

/** Codex understood the request and said no. */
export class CodexRefusal extends Error {}

/** One connection to Codex's app server (developers.openai.com/codex/app-server). */
export class CodexServer {
  onNotification: (method: string, params: unknown) => void = () => {};
  /** Rejects when the connection ends. */
  readonly ended: Promise<never>;
  private end: (why: string) => void = () => {};
  private readonly answers = new Map<RpcMessage['id'], (answer: RpcMessage) => void>();
  private lastId = 0;

  private constructor(
    private readonly transport: Transport,
    /** Whether a person's terminal is connected too, and answers when Codex asks for approval. */
    private readonly attended: boolean,
  ) {
    this.ended = new Promise((_, reject) => {
      this.end = (why) => reject(new RunFailed(`Codex's app server ${why}`));
    });
    this.ended.catch(() => {});
  }

  /** The daemon that runs the conversations open in terminals, if there is one. */
  static async shared(): Promise<CodexServer | undefined> {
    const home = process.env.CODEX_HOME || join(homedir(), '.codex');
    const socketPath = join(home, 'app-server-control', 'app-server-control.sock');
    const socket = new WebSocket('ws://localhost/', { dispatcher: new Agent({ socketPath }) });
    const [{ type }] = await Promise.race([once(socket, 'open'), once(socket, 'close')]);
    if (type !== 'open') return undefined;
    const server = new CodexServer({ send: (text) => socket.send(text), close: async () => socket.close() }, true);
    socket.onmessage = ({ data }) => server.receive(data);
    socket.onclose = () => server.end('hung up');
    return server;
  }

  /** A server of our own, which ends with its standard input. */
  static async spawned(): Promise<CodexServer> {
    const child = spawn('codex', ['app-server']);
    await once(child, 'spawn').catch((error) => {
      throw new SetupError(`Cannot run "codex" for --codex: ${messageOf(error)}. Is it on PATH?`);
    });
    let lastComplaint = '';
    createInterface(child.stderr).on('line', (line) => {
      lastComplaint = line.trim() ? ` (${line.trim()})` : lastComplaint;
    });
    const exited = once(child, 'close').then(([status, signal]) =>
      server.end(`ended with ${status ?? signal}${lastComplaint}`),
    );
    child.stdin.on('error', () => {});
    const close = (): Promise<void> => {
      child.stdin.end();
      return exited;
    };
    const server = new CodexServer({ send: (text) => child.stdin.write(`${text}\n`), close }, false);
    createInterface(child.stdout).on('line', (line) => server.receive(line));
    return server;
  }

  async initialize(): Promise<void> {
    await this.request('initialize', { clientInfo: { name: 'earshot', version: VERSION } });
    this.send({ method: 'initialized' });
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const id = ++this.lastId;
    const answer = new Promise<RpcMessage>((resolve) => this.answers.set(id, resolve));
    this.send({ id, method, params });
    const { result, error } = await Promise.race([answer, this.ended]);
    if (error) throw new CodexRefusal(error.message);
    return result as Result;
  }

  close(): Promise<unknown> {
    return this.transport.close();
  }

  private send(message: RpcMessage): void {
    this.transport.send(JSON.stringify(message));
  }

  private receive(text: string): void {
    let message: RpcMessage;
    try {
      message = JSON.parse(text);
    } catch {
      // A script that wraps `codex` may print lines of its own.
      return;
    }
    const { id, method, params } = message;
    if (!method) this.answers.get(id)?.(message);
    else if (id === undefined) this.onNotification(method, params);
    else if (!this.attended) this.send({ id, error: { code: METHOD_NOT_FOUND, message: 'Nobody is here to ask.' } });
  }
}
