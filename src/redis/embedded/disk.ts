import { readdir, rm, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import type { Log } from '../../base/log.ts';
import { MIB, type Space } from '../capacity.ts';
import type { Connection } from '../connection.ts';
import { logUnforeseen } from '../failures.ts';
import { readInfo } from '../info.ts';

/** Data written out as commands takes at most about this much of what it takes in memory. */
const FILE_BYTES_PER_MEMORY_BYTE = 1.2;
const SMALLEST_RESERVE = 16 * MIB;
/** Below this size a file is not worth rewriting merely because it has grown. */
const SMALL_FILE = 64 * MIB;
const NOTICEABLE_DELETION = 2 * MIB;

async function unfinishedRewritesIn(folder: string): Promise<string[]> {
  return (await readdir(folder))
    .filter((name) => name.startsWith('temp-rewriteaof-'))
    .map((name) => join(folder, name));
}

/** A Redis that was killed during a rewrite leaves that file behind, and never looks at it again. */
export async function removeUnfinishedRewrites(folder: string): Promise<void> {
  for (const file of await unfinishedRewritesIn(folder)) await rm(file, { force: true });
}

/**
 * The embedded Redis's disk. The append-only file shrinks only by a rewrite, which needs room for a second copy of the
 * data, and Redis exits when a write finds no room. So that room is never given to new content, and rewrites are
 * started here, only when they fit, and not by Redis.
 */
export class Disk {
  /** Both since the last rewrite. */
  private peakMemory = 0;
  private smallestFile = 0;

  constructor(
    private readonly redis: Connection,
    private readonly folder: string,
    private readonly log: Log,
  ) {}

  /** Measures the disk, and starts a rewrite if one is due. */
  async maintain(): Promise<Space> {
    const [info, free] = await Promise.all([readInfo(this.redis, 'memory', 'persistence'), this.freeBytes()]);
    const memory = Number(info.used_memory);
    const file = Number(info.aof_current_size);
    const rewritten = memory * FILE_BYTES_PER_MEMORY_BYTE;
    const reserve = SMALLEST_RESERVE + rewritten / 10;
    const available = free - rewritten - reserve;
    this.peakMemory = Math.max(this.peakMemory, memory);
    this.smallestFile = Math.min(this.smallestFile, file);

    const isTight = available < reserve / 2;
    const deleted = this.peakMemory - memory;
    const isDue =
      file > Math.max(SMALL_FILE, 2 * rewritten, 2 * this.smallestFile) ||
      deleted > Math.max(NOTICEABLE_DELETION, isTight ? 0 : file / 10) ||
      (isTight && file - this.smallestFile > reserve / 4);
    const fits = free > rewritten + reserve / 4;
    if (isDue && fits && info.aof_rewrite_in_progress === '0') {
      // First, so that a rewrite that fails is not due again at once.
      this.peakMemory = memory;
      this.smallestFile = file;
      await this.redis.bgrewriteaof().catch((error) => logUnforeseen(this.log, error, 'starting a rewrite failed'));
    }
    return { resource: 'disk', available, reserve };
  }

  /** What a rewrite under way has written counts as free, since room is set aside for the whole of it. */
  private async freeBytes(): Promise<number> {
    const rewrites = await unfinishedRewritesIn(this.folder);
    // A rewrite may end, and its file go, at any moment.
    const written = await Promise.all(rewrites.map((file) => stat(file).catch(() => ({ size: 0 }))));
    const { bavail, bsize } = await statfs(this.folder);
    return written.reduce((sum, { size }) => sum + size, bavail * bsize);
  }
}
