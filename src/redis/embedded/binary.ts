import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, SetupError } from '../../base/errors.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { OLDEST_REDIS } from '../checks.ts';

const exec = promisify(execFile);

/** Runs a command to its end, or to the end of this process. */
async function run(command: string, ...args: string[]): Promise<string> {
  const running = exec(command, args, { timeout: 10 * MINUTE_MS, maxBuffer: 2 ** 26 });
  const kill = (): boolean => running.child.kill('SIGKILL');
  process.prependListener('exit', kill);
  return (await running.finally(() => process.off('exit', kill))).stdout;
}

const versionOf = (command: string): Promise<string> => run(command, '--version').catch(() => '');
const binaryIn = (prefix: string): string => join(prefix, 'bin/redis-server');

async function isUsable(command: string): Promise<boolean> {
  return Number(/v=(\d+)/.exec(await versionOf(command))?.[1]) >= OLDEST_REDIS;
}

/** Leaves a runnable `bin/redis-server` in `prefix`, and needs no `sudo`. */
type Installer = (manager: string, prefix: string) => Promise<unknown>;

const INSTALLERS: Record<string, Installer> = {
  micromamba: fromCondaForge,
  mamba: fromCondaForge,
  conda: fromCondaForge,
  'apt-get': fromDebian,
};

const INSTALL_BY_HAND: Record<string, string> = {
  brew: 'brew install redis',
  dnf: 'sudo dnf install valkey',
  pacman: 'sudo pacman -S valkey',
  apk: 'sudo apk add redis',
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
  writeFileSync(binaryIn(prefix), `${launcher.join('\n')}\n`, { mode: 0o755 });
}

/** Built aside and then moved, so that an interrupted or concurrent fetch never leaves half a copy. */
async function fetchInto(home: string, manager: string, install: Installer): Promise<void> {
  mkdirSync(dirname(home), { recursive: true });
  const staging = mkdtempSync(join(dirname(home), 'fetch-'));
  const clear = (): void => rmSync(staging, { recursive: true, force: true, maxRetries: 3 });
  process.on('exit', clear);
  try {
    const prefix = join(staging, 'redis');
    await install(manager, prefix);
    if (!(await isUsable(binaryIn(prefix)))) throw new Error(`its Redis is older than ${OLDEST_REDIS} or does not run`);
    if (await isUsable(binaryIn(home))) return;
    rmSync(home, { recursive: true, force: true });
    renameSync(prefix, home);
  } finally {
    process.off('exit', clear);
    clear();
  }
}

async function commandToInstall(): Promise<string> {
  for (const [manager, command] of Object.entries(INSTALL_BY_HAND)) if (await versionOf(manager)) return command;
  return process.platform === 'darwin' ? 'brew install redis' : 'sudo apt-get install redis-server';
}

/** The Redis to run: one on `PATH`, else a private copy in `cacheDir`, which is fetched when there is none. */
export async function findRedisBinary(cacheDir: string, tell: (news: string) => void): Promise<string> {
  const home = join(cacheDir, 'redis');
  for (const command of ['redis-server', 'valkey-server', binaryIn(home)]) if (await isUsable(command)) return command;

  for (const [manager, install] of Object.entries(INSTALLERS)) {
    if (!(await versionOf(manager))) continue;
    tell(`No Redis ${OLDEST_REDIS} or later on PATH. Fetching a private copy with ${manager} into ${home}.`);
    try {
      await fetchInto(home, manager, install);
      return binaryIn(home);
    } catch (error) {
      tell(`${manager} could not fetch Redis: ${messageOf(error).trim().split('\n').at(-1)}`);
    }
  }
  throw new SetupError(
    `Earshot needs Redis ${OLDEST_REDIS} or later. Run "${await commandToInstall()}", or set EARSHOT_REDIS_URL.`,
  );
}
