import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { call } from './support/http.ts';
import { greetingOf, stopAfterTest } from './support/launch.ts';
import { Child, newFolder, removeFolder } from './support/processes.ts';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const folder = newFolder();
const installed = join(folder, 'a prefix');

const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('EARSHOT_'));
const env = { ...Object.fromEntries(inherited), EARSHOT_PORT: '0', EARSHOT_DATA_DIR: join(folder, 'data') };
const earshot = (...args: string[]) =>
  stopAfterTest(new Child(join(installed, 'bin/earshot'), args, { cwd: folder, env }));

async function outputOf(child: Child) {
  expect(await child.exited, child.stderr).toBe(0);
  return child.stdout.trim();
}

beforeAll(async () => {
  // A repository of the files as they are now, committed or not.
  const repository = join(folder, 'repository');
  for (const name of readdirSync(CHECKOUT)) {
    if (['.git', 'dist', 'node_modules', 'test'].includes(name)) continue;
    cpSync(join(CHECKOUT, name), join(repository, name), { recursive: true });
  }
  const run = (command: string, ...args: string[]) => outputOf(new Child(command, args, { cwd: repository, env }));
  await run('git', 'init');
  await run('git', 'add', '.');
  await run('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--no-gpg-sign', '-m', 'All');
  await run(
    'npm',
    'install',
    '--global',
    '--prefix',
    installed,
    '--prefer-offline',
    `git+${pathToFileURL(repository)}`,
  );
  removeFolder(repository);
}, 300_000);

afterAll(() => removeFolder(folder));

it('installs from git, as a global command that knows its version', async () => {
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  expect(await outputOf(earshot('--version'))).toBe(version);
});

it('bundles every dependency, so that the packed file installs with no registry', () => {
  const { dependencies, bundleDependencies } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  expect(bundleDependencies).toEqual(Object.keys(dependencies));
});

it('passes every documented setting on under Compose, but for those that its file fixes', () => {
  const textOf = (path) => readFileSync(join(CHECKOUT, path), 'utf8');
  const documented = textOf('docs/install.md')
    .match(/^\| `[^|]+/gm)!
    .flatMap((cell) => cell.match(/[A-Z][A-Z_]+/g) ?? []);
  expect(documented.filter((name) => !new RegExp(`\\b${name}:`).test(textOf('docker-compose.yml')))).toEqual([
    'EARSHOT_HOST',
    'EARSHOT_DATA_DIR',
    'EARSHOT_CACHE_DIR',
    'EARSHOT_REDIS_CLUSTER',
  ]);
});

it('runs the demo to its end', async () => {
  expect(await outputOf(earshot('demo'))).toMatch(/challenge.*verifie/s);
});

it('serves the page with all that it loads, the API and OAuth', async () => {
  const { url, managerKey } = await greetingOf(earshot());
  const assets = (await call('GET', url)).text.match(/\/assets\/[^"]+/g);
  expect(assets).toContainEqual(expect.stringMatching(/\.js$/));
  for (const path of [...assets!, '/api/meetings', '/.well-known/oauth-authorization-server']) {
    const { status } = await call('GET', url + path, undefined, { authorization: `Bearer ${managerKey}` });
    expect(status, path).toBe(200);
  }
});
