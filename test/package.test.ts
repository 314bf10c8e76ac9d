import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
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
  // Packing builds afresh, so it works on a copy while other tests run the checkout's build.
  const copy = join(folder, 'copy');
  for (const name of readdirSync(CHECKOUT)) {
    if (['node_modules', '.git', 'dist'].includes(name)) continue;
    cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true });
  }
  symlinkSync(join(CHECKOUT, 'node_modules'), join(copy, 'node_modules'));
  const npm = (...args: string[]) => outputOf(new Child('npm', args, { cwd: folder, env }));
  const tarball = (await npm('pack', copy)).split('\n').at(-1);
  removeFolder(copy);
  await npm('install', '--global', '--prefix', installed, '--prefer-offline', '--no-audit', `./${tarball}`);
}, 300_000);

afterAll(() => removeFolder(folder));

it('installs a command that knows its version', async () => {
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  expect(await outputOf(earshot('--version'))).toBe(version);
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
