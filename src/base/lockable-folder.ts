import { once } from 'node:events';
import { existsSync, lutimes, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf, messageOf, SetupError } from './errors.ts';
import { randomId } from './ids.ts';
import { HOUR_MS } from './time.ts';

/** A socket's path holds about 100 bytes, of which the file's name takes some. */
const LONGEST_SOCKET_FOLDER_BYTES = 80;
const LOCK_PREFIX = 'lock-';
const LOCK_ATTEMPTS = 5;
const LONGEST_LOCK_PAUSE_MS = 100;

/** ioredis would take a question mark in a socket's path for the start of options. */
const fitsSockets = (folder: string): boolean =>
  Buffer.byteLength(folder) <= LONGEST_SOCKET_FOLDER_BYTES && !folder.includes('?');

/** `setting` is what the user named the path with. */
const unusable = (path: string, setting: string, error: unknown): SetupError =>
  new SetupError(`Cannot use ${path} (${setting}): ${messageOf(error)}`);

/** Whether a process listens there. Any doubt is an error: two processes on one set of files would ruin them. */
export async function isListening(socketPath: string, setting: string): Promise<boolean> {
  const socket = connect(socketPath);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    const errno = errnoOf(error);
    if (errno === 'ENOENT' || errno === 'ECONNREFUSED') return false;
    // A listener that is frozen with its backlog full, or is closing.
    if (errno === 'EAGAIN' || errno === 'ECONNRESET') return true;
    throw unusable(socketPath, setting, error);
  } finally {
    socket.destroy();
  }
}

/** Does `work` in a private folder, which is made if need be. */
export function inFolder<T>(path: string, setting: string, work: () => T): T {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return work();
  } catch (error) {
    throw unusable(path, setting, error);
  }
}

/** A private folder that one process at a time can lock. */
export class LockableFolder {
  /** Another way to `path`, which fits in a socket's address. */
  readonly shortPath: string;
  private readonly alias: Alias | undefined;
  private readonly lock = createServer((socket) => socket.destroy());

  constructor(
    readonly path: string,
    private readonly setting: string,
  ) {
    this.alias = inFolder(this.path, setting, () => (fitsSockets(this.path) ? undefined : aliasOf(this.path)));
    this.shortPath = this.alias?.path ?? this.path;
  }

  /** The lock is a listening socket, so it ends with its process, however that ends. */
  async tryLock(): Promise<boolean> {
    for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      const own = LOCK_PREFIX + randomId(8);
      await once(this.lock.listen(join(this.shortPath, own)), 'listening').catch((error) => {
        throw unusable(this.path, this.setting, error);
      });
      if (await this.isOnlyLock(own)) return true;
      // Two that start together see each other and both step back, each for a different time.
      await once(this.lock.close(), 'close');
      await sleep(Math.random() * LONGEST_LOCK_PAUSE_MS);
    }
    return false;
  }

  /** Takes the lock once its holder has let go. */
  async waitForLock(signal: AbortSignal): Promise<void> {
    do {
      // A holder that only inherited the socket accepts nothing. Asking again and again would fill its backlog, which
      // some systems report as they do a dead socket, so one connection waits until the socket closes.
      for (const other of this.sockets()) {
        await once(connect({ path: join(this.shortPath, other), signal }).resume(), 'close').catch(() => {});
      }
      await sleep(LONGEST_LOCK_PAUSE_MS, undefined, { signal });
    } while (!(await this.tryLock()));
  }

  /** A child process that is given this descriptor keeps the lock if this process is killed. */
  get descriptor(): number {
    // Node has no public way to a server's descriptor.
    return (this.lock as unknown as { _handle: { fd: number } })._handle.fd;
  }

  release(): void {
    this.lock.close();
    this.alias?.remove();
  }

  private sockets(): string[] {
    return readdirSync(this.path).filter((name) => name.startsWith(LOCK_PREFIX));
  }

  private async isOnlyLock(own: string): Promise<boolean> {
    for (const other of this.sockets()) {
      if (other === own) continue;
      if (await isListening(join(this.shortPath, other), this.setting)) return false;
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
