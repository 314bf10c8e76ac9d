import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { messageOf, SetupError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { memoryReserveOf } from '../capacity.ts';
import { nodeConnection, PROBE } from '../connection.ts';
import { readInfo } from '../info.ts';
import { answers, type RedisFolder } from './data-folder.ts';
import { removeUnfinishedRewrites } from './disk.ts';
import { repairZeroedTail } from './repair.ts';

const SOCKET = 'redis.sock';
const FIRST_RESTART_MS = 250;
const SLOWEST_RESTART_MS = 5000;
const ORPHAN_STOPS_WITHIN_MS = 30_000;
const PROBE_MS = 15;

const ARGUMENTS = [
  ...['--port', '0', '--unixsocket', SOCKET, '--unixsocketperm', '600'],
  ...['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''],
  // Plain commands load in any Redis or Valkey, but a snapshot only in a version as new as the one that wrote it.
  ...['--aof-use-rdb-preamble', 'no'],
  // `Disk` starts the rewrites, since Redis would start one that does not fit.
  ...['--auto-aof-rewrite-percentage', '0'],
  // Redis would make a histogram at each command's first use, out of the reserve of a store that starts full.
  ...['--latency-tracking', 'no'],
  ...['--maxmemory-policy', 'noeviction', '--loglevel', 'warning'],
];

/** A quarter of the machine's or the container's memory, which leaves room for a rewrite's fork and for Earshot. */
export const defaultMaxMemory = (): number =>
  Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 4);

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
    private readonly maxMemory: number,
    private readonly log: Log,
  ) {
    this.socket = socketIn(folder);
  }

  async start(): Promise<void> {
    await this.stopOrphan();
    await removeUnfinishedRewrites(this.folder.path);
    await repairZeroedTail(this.folder.path, this.log);
    if (this.stopping) return;
    const server = spawn(this.binary, [...ARGUMENTS, '--maxmemory', String(this.maxMemory)], {
      cwd: this.folder.path,
      // So that Ctrl-C reaches only Earshot, which still has cursors to save.
      detached: true,
      // Redis refuses to start under a locale that is not installed, as is common over ssh.
      // biome-ignore lint/style/noProcessEnv: passed on, not read
      env: { ...process.env, LC_ALL: 'C' },
    });
    this.server = server;
    stopWithThisProcess(server);
    let cause: string | undefined;
    const ended = lastWordsOf(server).then((words) => {
      cause = words;
      return words;
    });
    while ((await this.ask((redis) => redis.ping())) !== 'PONG') {
      if (cause) throw new SetupError(`The embedded Redis did not start in ${this.folder.path}: ${cause}`);
      await sleep(PROBE_MS);
    }
    await this.ask((redis) => this.keepReserve(redis));
    void ended.then((words) => this.restart(words, FIRST_RESTART_MS));
  }

  async stop(): Promise<void> {
    this.stopping = true;
    const server = this.server;
    if (server?.kill('SIGTERM')) await once(server, 'close');
  }

  private async restart(cause: string, delayMs: number): Promise<void> {
    if (this.stopping) return;
    this.log.error({ cause }, 'the embedded Redis stopped; starting it again');
    await sleep(delayMs);
    this.start().catch((error) => this.restart(messageOf(error), Math.min(delayMs * 2, SLOWEST_RESTART_MS)));
  }

  /** Redis closes its socket only after its last write, so the files are free once the socket is silent. */
  private async stopOrphan(): Promise<void> {
    const deadline = Date.now() + ORPHAN_STOPS_WITHIN_MS;
    while (await answers(this.socket)) {
      if (Date.now() > deadline) {
        throw new SetupError(`An earlier Redis in ${this.folder.path} does not stop: end that process, and try again.`);
      }
      await this.ask((redis) => redis.shutdown());
      await sleep(PROBE_MS);
    }
  }

  /** A store that is already larger than its ceiling takes no new content, but needs room to be read and deleted. */
  private async keepReserve(redis: Redis): Promise<void> {
    const used = Number((await readInfo(redis, 'memory')).used_memory);
    const needed = Math.ceil(used + memoryReserveOf(used) / 2);
    if (needed > this.maxMemory) await redis.config('SET', 'maxmemory', needed);
  }

  private async ask(command: (redis: Redis) => Promise<unknown>): Promise<unknown> {
    const probe = nodeConnection({ socket: this.socket }, PROBE);
    try {
      await probe.connect();
      return await command(probe);
    } catch {
      return undefined;
    } finally {
      if (probe.status !== 'end') probe.disconnect();
    }
  }
}

/** Why the server ended, once it has: the signal that killed it, or else the last line that it wrote. */
function lastWordsOf(server: ChildProcess): Promise<string> {
  let lastLine = '';
  const remember = (said: Buffer | Error): void => {
    lastLine = said.toString().trim().split('\n').at(-1) || lastLine;
  };
  server.stdout?.on('data', remember);
  server.stderr?.on('data', remember);
  server.on('error', remember);
  return new Promise((resolve) => {
    server.once('close', (code, signal) => resolve(signal ?? (lastLine || `exit code ${code}`)));
  });
}

/** The shell's input is a pipe from this process, which closes even on `kill -9`. */
function stopWithThisProcess(server: ChildProcess): void {
  const guard = spawn('/bin/sh', ['-c', 'read _; kill "$0"', String(server.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a guard, the next start stops the orphan.
  guard.on('error', () => {});
  server.once('close', () => guard.kill('SIGKILL'));
}
