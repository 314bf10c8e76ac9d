import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  linkSync,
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
import { errnoOf, messageOf, SetupError } from '../base/errors.ts';
import { randomId } from '../base/ids.ts';

/** A socket's path holds about 100 bytes, of which the file's name takes some. */
const LONGEST_SOCKET_FOLDER_BYTES = 80;
const LOCK_PREFIX = 'lock-';

export async function answers(socketPath: string): Promise<boolean> {
  const socket = connect(socketPath);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

function inFolder<T>(path: string, work: () => T): T {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return work();
  } catch (error) {
    throw new SetupError(`Cannot use the data folder ${path} (EARSHOT_DATA_DIR): ${messageOf(error)}`);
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
    return readFileSync(file, 'utf8').trim();
  });
}

/** The private part of the data folder, with the embedded Redis's files and the sockets. */
export class RedisFolder {
  readonly path: string;
  /** Another way to `path`, short enough for sockets. */
  readonly shortPath: string;
  private readonly aliasFolder: string | undefined;
  private readonly lock = createServer((socket) => socket.destroy());

  constructor(dataDir: string) {
    this.path = join(dataDir, 'redis');
    this.shortPath = this.path;
    inFolder(this.path, () => {});
    if (Buffer.byteLength(this.path) > LONGEST_SOCKET_FOLDER_BYTES) {
      this.aliasFolder = mkdtempSync(join(tmpdir(), 'earshot-'));
      this.shortPath = join(this.aliasFolder, 'd');
      symlinkSync(this.path, this.shortPath);
    }
  }

  /** The lock is a listening socket, so it ends with its process, however that ends. */
  async tryLock(): Promise<boolean> {
    const own = LOCK_PREFIX + randomId(8);
    await once(this.lock.listen(join(this.shortPath, own)), 'listening').catch((error) => {
      throw new SetupError(`Cannot lock the data folder ${this.path} (EARSHOT_DATA_DIR): ${messageOf(error)}`);
    });
    for (const other of readdirSync(this.path)) {
      if (!other.startsWith(LOCK_PREFIX) || other === own) continue;
      if (await answers(join(this.shortPath, other))) {
        this.lock.close();
        return false;
      }
      rmSync(join(this.path, other), { force: true });
    }
    return true;
  }

  release(): void {
    this.lock.close();
    if (this.aliasFolder) rmSync(this.aliasFolder, { recursive: true, force: true });
  }
}
