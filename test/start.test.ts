import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Agent } from './support/agent.ts';
import { scratchFolder } from './support/command.ts';
import { call } from './support/http.ts';
import { isAlive, launch, refusalOf, serving } from './support/launch.ts';
import { freePort } from './support/processes.ts';
import { DURABLE, redisBinary, TestRedis } from './support/redis.ts';
import { until } from './support/until.ts';

const SECRET = 'one-secret-of-thirty-two-characters';

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });

async function outsideRedis(args: string[]) {
  const redis = await TestRedis.start(args);
  onTestFinished(() => redis.stop());
  return redis;
}

describe('the first start', () => {
  it('shows a manager key and an agent key that work, once, and stores neither', async () => {
    const env = { EARSHOT_DATA_DIR: scratchFolder() };
    const first = await serving(env);
    const [, mcpUrl, agentKey] = /claude mcp add .* (\S+)\/mcp .*Bearer (\w+)"/.exec(first.child.stdout)!;
    const { id } = await new Agent(mcpUrl!, agentKey!).tool('meeting_create', { title: 'Plan' });
    expect(await first.child.stop()).toBe(0);

    const second = await serving(env);
    expect(second.child.stdout).toBe(`Earshot is listening on ${second.url}\n`);
    const meeting = await call('GET', `${second.url}/api/meetings/${id}`, undefined, bearer(first.managerKey));
    expect(meeting.body.title).toBe('Plan');

    const files = readdirSync(env.EARSHOT_DATA_DIR, { recursive: true, withFileTypes: true });
    const stored = files.filter((file) => file.isFile()).map((file) => readFileSync(join(file.parentPath, file.name)));
    expect(stored.join()).toContain(id);
    for (const key of [first.managerKey, agentKey!]) expect(stored.join() + first.child.stderr).not.toContain(key);
    for (const name of ['secret', 'redis']) expect(statSync(join(env.EARSHOT_DATA_DIR, name)).mode & 0o077).toBe(0);
  });

  it('takes settings as people type them, and never shows a manager key that it was given', async () => {
    const key = 'a manager key with spaces, and long enough';
    const home = scratchFolder();
    const { child, url } = await serving({
      HOME: home,
      EARSHOT_CACHE_DIR: envPaths('earshot', { suffix: '' }).cache,
      EARSHOT_DATA_DIR: '~/my meetings',
      EARSHOT_MANAGER_KEY: `"${key}"\r`,
      EARSHOT_PUBLIC_URL: ' HTTPS://Earshot.Example/ ',
      EARSHOT_ROLE: 'ALL',
      EARSHOT_REDIS_URL: '',
      EARSHOT_RETRY_DELAYS_MS: '100, 200,',
      LC_ALL: 'xx_NOT.installed',
    });
    const { body } = await call('POST', `${url}/api/meetings`, { title: 'Plan' }, bearer(key));
    expect(body.link).toMatch(/^https:\/\/earshot\.example\/m\//);
    expect(existsSync(join(home, 'my meetings/secret'))).toBe(true);
    expect(child.stdout + child.stderr).not.toContain(key);
  });

  it('names a taken port, and keeps its keys for the start that succeeds', async () => {
    const { port } = await outsideRedis([]);
    const env = { EARSHOT_DATA_DIR: scratchFolder() };
    expect(await refusalOf({ ...env, EARSHOT_PORT: String(port) })).toMatch(`Port ${port} on 127.0.0.1 is taken`);
    expect((await serving(env)).managerKey).toMatch(/^esm_/);
  });

  it('loses no key to a signal while it starts', async () => {
    const env = { EARSHOT_DATA_DIR: scratchFolder(), EARSHOT_PORT: String(await freePort()) };
    const interrupted = launch(env);
    await until(() => existsSync(join(env.EARSHOT_DATA_DIR, 'secret')));
    expect(await interrupted.stop('SIGINT')).toBe(0);

    const { child, url } = await serving(env);
    const [key] = /esm_\w+/.exec(interrupted.stdout + child.stdout)!;
    expect((await call('GET', `${url}/api/meetings`, undefined, bearer(key))).status).toBe(200);
  });
});

describe('a wrong setting', () => {
  it.each([
    ['EARSHOT_HOST', 'localhost:4747'],
    ['EARSHOT_PORT', '65536'],
    ['EARSHOT_PUBLIC_URL', 'https://earshot.example/hunter2'],
    ['EARSHOT_DATA_DIR', '/dev/null/data'],
    ['EARSHOT_REDIS_URL', 'http://:hunter2@127.0.0.1'],
    ['EARSHOT_REDIS_URL', 'redis://:hunter2%@127.0.0.1'],
    ['EARSHOT_REDIS_URL', 'redis://hunter2/more@127.0.0.1'],
    ['EARSHOT_REDIS_CLUSTER', 'maybe'],
    ['EARSHOT_REDIS_CLUSTER', 'true'],
    ['EARSHOT_SECRET', 'hunter2'],
    ['EARSHOT_MANAGER_KEY', 'hunter2'],
    ['EARSHOT_METRICS_TOKEN', 'hunter2'],
    ['EARSHOT_TRUSTED_CALLBACK_ORIGINS', 'https://*.example'],
    ['EARSHOT_RETRY_DELAYS_MS', '1s,5s'],
    ['EARSHOT_RATE_LIMIT', '-1'],
    ['EARSHOT_ROLE', 'both'],
    ['EARSHOT_ROLE', 'worker'],
    ['EARSHOT_LOG_LEVEL', 'loud'],
  ])('%s=%s gives one line that names it', async (name, value) => {
    const line = await refusalOf({ [name]: value });
    expect(line).toContain(name);
    expect(line).not.toContain('hunter2');
  });

  it('is pointed out when its name is misspelt, as no documented one is', async () => {
    const manual = readFileSync(new URL('../docs/install.md', import.meta.url), 'utf8');
    const documented = Object.fromEntries(manual.match(/(?<=^\| `)EARSHOT_\w+/gm)!.map((name) => [name, '']));
    const misspelt = { EARSHOT_REDIS_URI: 'redis://:hunter2@127.0.0.1', earshot_port: '1' };
    const env = { EARSHOT_PORT: '0', EARSHOT_DATA_DIR: scratchFolder(), EARSHOT_URL: 'http://127.0.0.1' };
    const { child } = await serving({ ...documented, ...misspelt, ...env });
    await child.stop();
    expect(child.stderr.match(/\w+(?= is not a setting)/g)?.sort()).toEqual(Object.keys(misspelt));
    expect(child.stderr).not.toContain('hunter2');
  });

  it('is refused when the secret does not fit the store, and harms nothing', async () => {
    const env = { EARSHOT_DATA_DIR: scratchFolder() };
    await (await serving(env)).child.stop();
    const file = join(env.EARSHOT_DATA_DIR, 'secret');
    const secret = readFileSync(file, 'utf8');
    expect(await refusalOf({ ...env, EARSHOT_SECRET: SECRET })).toContain('EARSHOT_SECRET');
    writeFileSync(file, '');
    expect(await refusalOf(env)).toContain('"secret" is cut short');
    rmSync(file);
    await serving({ ...env, EARSHOT_SECRET: secret });
  });
});

describe('an outside Redis', () => {
  it.each([
    ['may evict keys', [...DURABLE, '--maxmemory-policy', 'allkeys-lru'], 'maxmemory-policy noeviction'],
    ['keeps nothing on disk', ['--save', ''], 'appendonly yes'],
  ])('is refused untouched when it %s', async (_, args, remedy) => {
    const redis = await outsideRedis(args);
    expect(await refusalOf({ EARSHOT_REDIS_URL: redis.url })).toContain(remedy);
    expect(await redis.client.dbsize()).toBe(0);
  });

  it('is used with a password, which is never printed', async () => {
    const redis = await outsideRedis(DURABLE);
    await redis.client.config('SET', 'requirepass', 'hunter2/@#');
    const at = (password: string) => ({
      EARSHOT_REDIS_URL: `redis://:${encodeURIComponent(password)}@127.0.0.1:${redis.port}`,
      EARSHOT_LOG_LEVEL: 'debug',
    });
    const wrong = await refusalOf(at('hunter2'));
    expect(wrong).toMatch(/EARSHOT_REDIS_URL.*WRONGPASS/);

    const { child } = await serving(at('hunter2/@#'));
    await redis.child.stop();
    await until(() => child.stderr.includes('Redis is away'));
    const away = await refusalOf(at('hunter2/@#'));
    expect(away).toContain(`127.0.0.1:${redis.port}`);
    await child.stop();
    expect(wrong + away + child.stdout + child.stderr).not.toContain('hunter2');
  });

  it('serves processes that start together on one data folder, of which one shows the key', async () => {
    const env = { EARSHOT_REDIS_URL: (await outsideRedis(DURABLE)).url, EARSHOT_DATA_DIR: scratchFolder() };
    const all = await Promise.all(['api', 'api', 'worker'].map((role) => serving({ ...env, EARSHOT_ROLE: role })));
    expect(all.filter(({ managerKey }) => managerKey)).toHaveLength(1);
    expect(readdirSync(env.EARSHOT_DATA_DIR)).toEqual(['secret']);
  });
});

describe('with no Redis on PATH', () => {
  /** A machine that has only these commands, as shell scripts. */
  function machineWith(commands: Record<string, string>) {
    const home = scratchFolder();
    const env = { HOME: home, PATH: join(home, 'bin'), EARSHOT_CACHE_DIR: join(home, 'cache') };
    mkdirSync(env.PATH);
    for (const [name, script] of Object.entries(commands)) {
      const lines = ['#!/bin/sh', `PATH='${process.env.PATH}'`, script];
      writeFileSync(join(env.PATH, name), lines.join('\n'), { mode: 0o755 });
    }
    return env;
  }
  const manager = (script: string) => `[ "$1" = --version ] && exec echo 1\n${script}`;
  const leftovers = (home: string) => readdirSync(home, { recursive: true }).filter((path) => path.includes('fetch-'));

  it('prints the command to run when nothing can fetch one, and does not take an old Redis', async () => {
    const env = machineWith({ 'redis-server': 'echo Redis server v=6.2.14', dnf: 'echo 5' });
    expect(await refusalOf(env)).toContain('needs Redis 7 or later. Run "sudo dnf install valkey"');
  });

  it('uses valkey-server', async () => {
    await serving(machineWith({ 'valkey-server': `exec '${await redisBinary()}' "$@"` }));
  });

  it('fetches a private copy once, with the first package manager that succeeds', async () => {
    const env = machineWith({
      micromamba: manager('echo "no network" >&2; exit 1'),
      conda: manager('mkdir -p "$5/bin" && cp "$HOME/bin/packaged" "$5/bin/redis-server"'),
      packaged: `exec '${await redisBinary()}' "$@"`,
    });
    const { child } = await serving(env);
    expect(child.stderr).toMatch(/micromamba could not fetch Redis: no network.*Fetching a private copy with conda/s);
    expect(leftovers(env.HOME)).toEqual([]);
    expect((await serving(env)).child.stderr).not.toContain('Fetching');
  });

  it('leaves nothing behind when it is stopped while fetching', async () => {
    const env = machineWith({ conda: manager('echo $$ > "$HOME/pid"; exec sleep 600') });
    const child = launch(env);
    const fetcher = await until(() => Number(readFileSync(join(env.HOME, 'pid'), 'utf8')));
    expect(await child.stop()).toBe(0);
    await until(() => !isAlive(fetcher));
    expect(leftovers(env.HOME)).toEqual([]);
  });
});
