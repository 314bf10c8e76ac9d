import { exec } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import envPaths from 'env-paths';
import { removeFolder } from './processes.ts';

/** The release that wrote storage format 1. */
const COMMIT = '7b27bb9';
const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const run = promisify(exec);

/** The released `earshot` command, built once from this repository's history with the dependencies that it locked. */
export async function releasedCli() {
  const { cache } = envPaths('earshot-tests', { suffix: '' });
  const home = join(cache, COMMIT);
  const cli = join(home, 'dist/cli/main.js');
  if (existsSync(cli)) return cli;

  mkdirSync(cache, { recursive: true });
  const staging = mkdtempSync(join(cache, 'build-'));
  try {
    await run(`git archive --output "${staging}/source.tar" ${COMMIT}`, { cwd: REPOSITORY }).catch((cause) => {
      throw new Error(`This needs commit ${COMMIT}. In a shallow clone, run "git fetch --unshallow".`, { cause });
    });
    await run('tar -xf source.tar && node scripts/setup.mjs', { cwd: staging });
    if (!existsSync(cli)) renameSync(staging, home);
    return cli;
  } finally {
    removeFolder(staging);
  }
}
