import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SetupError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { FAIL_FAST, nodeConnection } from './connection.ts';
import { answers, type RedisFolder } from './data-folder.ts';

const SOCKET = 'redis.sock';
const RESTART_DELAY_MS = 250;
const PROBE_MS = 15;

const ARGUMENTS = [
  ...['--port', '0', '--unixsocket', SOCKET, '--unixsocketperm', '600'],
  ...['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''],
  ...['--maxmemory-policy', 'noeviction', '--loglevel', 'warning'],
];

export const socketIn = (folder: RedisFolder): string => join(folder.shortPath, SOCKET);

/** A real Redis on a private socket, which syncs every write and lives exactly as long as this process. */
export class EmbeddedRedis {
  private readonly socket: string;
  private server: ChildProcess | undefined;
  private stopping = false;

  /** The caller holds the folder's lock. */
  constructor(
    private readonly binary: string,
    private readonly folder: RedisFolder,
    private readonly log: Log,
  ) {
    this.socket = socketIn(folder);
  }

  async start(): Promise<void> {
    await this.stopOrphan();
    if (this.stopping) return;
    // Detached, so that Ctrl-C reaches only Earshot, which still has cursors to save.
    const server = spawn(this.binary, ARGUMENTS, { cwd: this.folder.path, detached: true, stdio: 'pipe' });
    this.server = server;
    let lastWords = '';
    let ended = false;
    const remember = (said: Buffer | Error): void => {
      lastWords = said.toString().trim().split('\n').at(-1) ?? '';
    };
    server.stdout.on('data', remember);
    server.stderr.on('data', remember);
    server.on('error', remember).on('close', () => {
      ended = true;
    });
    stopWithThisProcess(server);

    while ((await this.ask('ping')) !== 'PONG') {
      if (ended) throw new SetupError(`The embedded Redis did not start in ${this.folder.path}: ${lastWords}`);
      await sleep(PROBE_MS);
    }
    server.once('close', () => this.restart(lastWords));
  }

  async stop(): Promise<void> {
    this.stopping = true;
    const server = this.server;
    if (server?.kill('SIGTERM')) await once(server, 'close');
  }

  private async restart(cause: string): Promise<void> {
    if (this.stopping) return;
    this.log.error({ cause }, 'the embedded Redis stopped; starting it again');
    await sleep(RESTART_DELAY_MS);
    await this.start().catch((error) => this.restart(messageOf(error)));
  }

  /** Redis closes its socket only after its last write, so the files are free once the socket is silent. */
  private async stopOrphan(): Promise<void> {
    while (await answers(this.socket)) {
      await this.ask('shutdown');
      await sleep(PROBE_MS);
    }
  }

  private async ask(command: 'ping' | 'shutdown'): Promise<unknown> {
    const probe = nodeConnection(
      { socket: this.socket },
      { ...FAIL_FAST, retryStrategy: null, enableReadyCheck: false },
    );
    try {
      await probe.connect();
      return await probe.call(command);
    } catch {
      return undefined;
    } finally {
      if (probe.status !== 'end') probe.disconnect();
    }
  }
}

/** The shell's input is a pipe from this process, which closes even on `kill -9`. */
function stopWithThisProcess(server: ChildProcess): void {
  const guard = spawn('/bin/sh', ['-c', 'read _; kill "$0"', String(server.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  server.once('close', () => guard.kill('SIGKILL'));
}
