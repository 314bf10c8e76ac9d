import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Child, newFolder, removeFolder } from './processes.ts';
import { until } from './until.ts';

const PRELOAD = new URL('clock-preload.mjs', import.meta.url);

/**
 * A wall clock that can be stepped, for Node processes that are started with its `env`. As when a machine's clock is
 * set, timers and `performance.now()` go on evenly. Redis and the test keep the true time.
 */
export class WallClock {
  private readonly folder = newFolder();
  private readonly file = join(this.folder, 'offset');
  readonly env = { NODE_OPTIONS: `--import=${PRELOAD}`, TEST_CLOCK_FILE: this.file };

  constructor(offsetMs = 0) {
    writeFileSync(this.file, String(offsetMs));
  }

  /** Puts the clock so far ahead of the true time, and waits until the given processes have noticed. */
  async set(offsetMs: number, ...processes: Child[]) {
    writeFileSync(`${this.file}.draft`, String(offsetMs));
    renameSync(`${this.file}.draft`, this.file);
    for (const child of processes)
      await until(() => !child.running || readFileSync(`${this.file}.${child.process.pid}`, 'utf8') === `${offsetMs}`);
  }

  remove() {
    removeFolder(this.folder);
  }
}
