import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  linkSync,
  lutimes,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf, SetupError } from '../../base/errors.ts';
import { randomId } from '../../base/ids.ts';
import { HOUR_MS } from '../../base/time.ts';

/** A socket's path holds about 100 bytes, of which the file's name takes some. */
const LONGEST_SOCKET_FOLDER_BYTES = 80;
const LOCK_PREFIX = 'lock-';
const LOCK_ATTEMPTS = 5;
const LONGEST_LOCK_PAUSE_MS = 100;

export const SHORTEST_SECRET = 32;

/** ioredis would take a question mark in a socket's path for the start of options. */
const fitsSockets = (folder: string): boolean =>
  Buffer.byteLength(folder) <= LONGEST_SOCKET_FOLDER_BYTES && !folder.includes('?');

const unusable = (path: string, error: unknown): SetupError =>
  new SetupError(`Cannot use ${path} (EARSHOT_DATA_DIR): ${messageOf(error)}`);

/** Whether a process listens there. Any doubt is an error: two servers on one set of files would ruin them. */
export async function answers(socketPath: string): Promise<boolean> {
  const socket = connect(socketPath);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    const errno = errnoOf(error);
    if (errno === 'ENOENT' || errno === 'ECONNREFUSED') return false;
    // A listener that is frozen with its backlog full, or is closing.
    if (errno === 'EAGAIN' || errno === 'ECONNRESET') return true;
    throw unusable(socketPath, error);
  } finally {
    socket.destroy();
  }
}

function inFolder<T>(path: string, work: () => T): T {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return work();
  } catch (error) {
    throw unusable(path, error);
  }
}

/** The folder's secret, made on first use. Processes that start together all get the same one. */
export function secretIn(folder: string): string {
  return inFolder(folder, () => {
    const file = join(folder, 'secret');
    if (!existsSync(file)) {
      const draft = `${file}-${randomId(8)}`;
      writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
      try {
        linkSync(draft, file);
      } catch (error) {
        if (errnoOf(error) !== 'EEXIST') throw error;
      } finally {
        rmSync(draft);
      }
    }
    const secret = readFileSync(file, 'utf8').trim();
    if (secret.length < SHORTEST_SECRET) throw new Error('its file "secret" is cut short; restore it from a backup');
    return secret;
  });
}

/** The private part of the data folder, with the embedded Redis's files and the sockets. */
export class RedisFolder {
  readonly path: string;
  /** Another way to `path`, which fits in a socket's address. */
  readonly shortPath: string;
  private readonly alias: Alias | undefined;
  private readonly lock = createServer((socket) => socket.destroy());

  constructor(dataDir: string) {
    this.path = join(dataDir, 'redis');
    this.alias = inFolder(this.path, () => (fitsSockets(this.path) ? undefined : aliasOf(this.path)));
    this.shortPath = this.alias?.path ?? this.path;
  }

  /** The lock is a listening socket, so it ends with its process, however that ends. */
  async tryLock(): Promise<boolean> {
    for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      const own = LOCK_PREFIX + randomId(8);
      await once(this.lock.listen(join(this.shortPath, own)), 'listening').catch((error) => {
        throw unusable(this.path, error);
      });
      if (await this.isOnlyLock(own)) return true;
      // Two that start together see each other and both step back, each for a different time.
      await once(this.lock.close(), 'close');
      await sleep(Math.random() * LONGEST_LOCK_PAUSE_MS);
    }
    return false;
  }

  release(): void {
    this.lock.close();
    this.alias?.remove();
  }

  private async isOnlyLock(own: string): Promise<boolean> {
    for (const other of readdirSync(this.path)) {
      if (!other.startsWith(LOCK_PREFIX) || other === own) continue;
      if (await answers(join(this.shortPath, other))) return false;
      rmSync(join(this.path, other), { force: true });
    }
    // Another may have taken it for stale in the moment before it listened.
    return existsSync(join(this.path, own));
  }
}

interface Alias {
  path: string;
  remove(): void;
}

/** A short symbolic link to `target`, in a private temporary folder. */
function aliasOf(target: string): Alias {
  const folder = mkdtempSync(join(fitsSockets(join(tmpdir(), 'earshot-XXXXXX/d')) ? tmpdir() : '/tmp', 'earshot-'));
  const path = join(folder, 'd');
  symlinkSync(target, path);
  // Systems clear out temporary files that look unused for some days.
  const keepFresh = setInterval(() => lutimes(path, new Date(), new Date(), () => {}), HOUR_MS).unref();
  return {
    path,
    remove() {
      clearInterval(keepFresh);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
