import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, SetupError } from '../base/errors.ts';
import { MINUTE_MS } from '../base/time.ts';
import { OLDEST_REDIS } from './checks.ts';

const exec = promisify(execFile);
const run = (command: string, ...args: string[]): Promise<{ stdout: string }> =>
  exec(command, args, { timeout: 10 * MINUTE_MS, maxBuffer: 2 ** 26 });

async function isUsable(command: string): Promise<boolean> {
  const { stdout } = await run(command, '--version').catch(() => ({ stdout: '' }));
  return Number(/v=(\d+)/.exec(stdout)?.[1]) >= OLDEST_REDIS;
}

/** Each leaves a runnable `bin/redis-server` in `prefix`, and needs no `sudo`. */
const INSTALLERS: Record<string, (manager: string, prefix: string) => Promise<unknown>> = {
  micromamba: fromCondaForge,
  mamba: fromCondaForge,
  conda: fromCondaForge,
  'apt-get': fromDebian,
};

function fromCondaForge(manager: string, prefix: string): Promise<unknown> {
  return run(manager, 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'redis-server');
}

async function fromDebian(manager: string, prefix: string): Promise<void> {
  const apt = join(prefix, 'apt');
  const archives = join(apt, 'archives');
  for (const folder of [join(apt, 'lists/partial'), join(archives, 'partial'), join(prefix, 'bin')]) {
    mkdirSync(folder, { recursive: true });
  }
  const options = ['-q', '-o', `Dir::State::Lists=${apt}/lists`, '-o', `Dir::Cache=${apt}`, '-o', 'Debug::NoLocking=1'];
  await run(manager, ...options, 'update');
  await run(
    manager,
    ...options,
    'install',
    '-y',
    '--download-only',
    '--reinstall',
    '--no-install-recommends',
    'redis-server',
    'redis-tools',
  );
  for (const file of readdirSync(archives)) {
    if (file.endsWith('.deb')) await run('dpkg-deb', '-x', join(archives, file), prefix);
  }
  rmSync(apt, { recursive: true });
  const launcher = [
    '#!/bin/sh',
    'usr=$(dirname "$0")/../usr',
    'for lib in "$usr"/lib/*-linux-*; do export LD_LIBRARY_PATH="$lib"; done',
    'exec "$usr/bin/redis-server" "$@"',
  ];
  writeFileSync(join(prefix, 'bin/redis-server'), `${launcher.join('\n')}\n`, { mode: 0o755 });
}

/** The Redis to run: one on `PATH`, else a private copy in `cacheDir`, which is fetched when there is none. */
export async function findRedisBinary(cacheDir: string, tell: (news: string) => void): Promise<string> {
  const home = join(cacheDir, 'redis');
  const binaryIn = (prefix: string): string => join(prefix, 'bin/redis-server');
  for (const command of ['redis-server', 'valkey-server', binaryIn(home)]) if (await isUsable(command)) return command;

  for (const [manager, install] of Object.entries(INSTALLERS)) {
    if (!(await run(manager, '--version').catch(() => false))) continue;
    tell(`No Redis ${OLDEST_REDIS} or later on PATH. Fetching a private copy with ${manager} into ${home}.`);
    mkdirSync(cacheDir, { recursive: true });
    // Built aside and then moved, so that an interrupted or concurrent fetch never leaves half a copy.
    const staging = mkdtempSync(join(cacheDir, 'fetch-'));
    try {
      const prefix = join(staging, 'redis');
      await install(manager, prefix);
      if (!(await isUsable(binaryIn(prefix))))
        throw new Error(`its Redis is older than ${OLDEST_REDIS} or does not run`);
      if (await isUsable(binaryIn(home))) return binaryIn(home);
      if (existsSync(home)) rmSync(home, { recursive: true });
      renameSync(prefix, home);
      return binaryIn(home);
    } catch (error) {
      tell(`${manager} could not fetch Redis: ${messageOf(error).trim().split('\n').at(-1)}`);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
  const command = process.platform === 'darwin' ? 'brew install redis' : 'sudo apt-get install redis-server';
  throw new SetupError(`Earshot needs Redis ${OLDEST_REDIS} or later. Run "${command}", or set EARSHOT_REDIS_URL.`);
}
