import { existsSync } from 'node:fs';
import { constants, copyFile, open, readFile, rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import { syncToDisk } from './copy.ts';

const CHUNK_BYTES = 65_536;

/**
 * A power cut can leave the last write, which nobody was told had succeeded, as zeros. Redis drops a last command that
 * is cut short, but takes zeros for damage. So they are cut off here, and any other damage is left for Redis to refuse.
 */
export async function repairZeroedTail(folder: string, log: Log): Promise<void> {
  const name = await lastAppendedFile(folder);
  if (!name) return;
  const file = join(folder, 'appendonlydir', name);
  const { size, zeros } = await countTrailingZeros(file);
  if (zeros === 0) return;

  const copy = join(folder, `${name}.before-repair-${Date.now()}`);
  try {
    await copyFile(file, copy, constants.COPYFILE_FICLONE);
    await syncToDisk(copy);
  } catch (error) {
    await rm(copy, { force: true });
    throw new SetupError(`${file} ends in zeros, and no copy could be kept before repairing it: ${messageOf(error)}`);
  }
  await truncate(file, size - zeros);
  log.warn({ zeros, copy }, "the store's last write ended in zeros, as after a power cut; it was removed");
}

async function lastAppendedFile(folder: string): Promise<string | undefined> {
  const manifest = join(folder, 'appendonlydir/appendonly.aof.manifest');
  if (!existsSync(manifest)) return undefined;
  const name = [...(await readFile(manifest, 'utf8')).matchAll(/^file (\S+) .*\btype i\b/gm)].at(-1)?.[1];
  return name && existsSync(join(folder, 'appendonlydir', name)) ? name : undefined;
}

/** A whole command ends in a line break, so a sound file has none. */
async function countTrailingZeros(path: string): Promise<{ size: number; zeros: number }> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    for (let end = size; end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(0, end - CHUNK_BYTES);
      const { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
      const last = buffer.findLastIndex((byte) => byte !== 0);
      if (last >= 0) return { size, zeros: size - (start + last + 1) };
    }
    return { size, zeros: size };
  } finally {
    await file.close();
  }
}
