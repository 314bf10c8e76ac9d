import { existsSync } from 'node:fs';
import { constants, cp, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../base/errors.ts';

const STORED = ['secret', 'redis/appendonlydir'];

export async function syncToDisk(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

/**
 * Copies the store to a folder inside `dataDir`, which the older release can run on as its own data folder. Nothing
 * may be writing to Redis meanwhile. The copy gets its name only once it is whole and on disk.
 */
export async function keepCopy(dataDir: string, format: number): Promise<string> {
  const copy = join(dataDir, `format-${format}-copy`);
  const draft = `${copy}.unfinished`;
  const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    await remove(draft);
    await mkdir(join(draft, 'redis'), { recursive: true, mode: 0o700 });
    for (const name of STORED.filter((name) => existsSync(join(dataDir, name)))) {
      await cp(join(dataDir, name), join(draft, name), { recursive: true, mode: constants.COPYFILE_FICLONE });
    }
    for (const name of ['.', ...(await readdir(draft, { recursive: true }))]) await syncToDisk(join(draft, name));
    await remove(copy);
    await rename(draft, copy);
    await syncToDisk(dataDir);
    return copy;
  } catch (error) {
    await remove(draft);
    throw new SetupError(`The store was not migrated, because no copy could be kept in ${copy}: ${messageOf(error)}`);
  }
}
