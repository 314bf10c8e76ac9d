import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { RedisFolder } from '../src/redis/embedded/data-folder.ts';
import { scratchFolder } from './support/command.ts';
import { Earshot } from './support/earshot.ts';
import { isAlive, refusalOf, serving, stopAfterTest } from './support/launch.ts';
import { Child } from './support/processes.ts';
import { DURABLE, redisBinary } from './support/redis.ts';
import { range, until } from './support/until.ts';

async function start(env = {}) {
  const earshot = await Earshot.start(env);
  onTestFinished(() => earshot.stop());
  const meeting = await earshot.newMeeting();
  await meeting.say('kept');
  const expectKept = async () => {
    const { messages } = await until(() => meeting.api('GET', '/messages?after=0'));
    expect(messages).toMatchObject([{ text: 'kept' }]);
  };
  return { earshot, folder: earshot.env.EARSHOT_DATA_DIR!, expectKept };
}

const redisPid = async (earshot: Earshot) =>
  Number(/process_id:(\d+)/.exec(await earshot.withRedis((redis) => redis.info('server')))![1]);

it('opens no port, syncs every write and never evicts', async () => {
  const { earshot } = await start();
  const wanted = { port: '0', unixsocketperm: '600', appendonly: 'yes', appendfsync: 'always' };
  for (const [name, value] of Object.entries({ ...wanted, 'maxmemory-policy': 'noeviction' })) {
    expect(await earshot.withRedis((redis) => redis.config('GET', name))).toEqual([name, value]);
  }
});

it.each(['SIGTERM', 'SIGINT', 'SIGHUP'] as const)('has stopped by the time Earshot exits on %s', async (signal) => {
  const { earshot, folder } = await start();
  const pid = await redisPid(earshot);
  expect(await earshot.child.stop(signal)).toBe(0);
  expect(isAlive(pid)).toBe(false);
  expect(readdirSync(join(folder, 'redis'))).toEqual(['appendonlydir']);
  expect(earshot.child.stderr).not.toContain('"level":"error"');
});

it('comes back with its data each time it is killed', async () => {
  const { earshot, expectKept } = await start();
  for (const _ of range(2)) {
    const pid = await redisPid(earshot);
    process.kill(pid, 'SIGKILL');
    await until(() => !isAlive(pid));
    await expectKept();
  }
  expect(earshot.child.stderr).toContain('"cause":"SIGKILL"');
});

it('stops when Earshot is killed, and the next start has the data', async () => {
  const { earshot, expectKept } = await start();
  const pid = await redisPid(earshot);
  await earshot.child.stop('SIGKILL');
  await until(() => !isAlive(pid));
  await earshot.restart();
  await expectKept();
});

it('is replaced when it outlived its Earshot', async () => {
  const { earshot, folder, expectKept } = await start();
  await earshot.child.stop();
  const args = ['--port', '0', '--unixsocket', 'redis.sock', ...DURABLE];
  const orphan = stopAfterTest(new Child(await redisBinary(), args, { cwd: join(folder, 'redis') }));
  await until(() => earshot.withRedis((redis) => redis.ping()));
  await earshot.restart();
  expect(await orphan.exited).toBe(0);
  await expectKept();
});

it('keeps files that any version can load, and says why when they are damaged', async () => {
  const { earshot, folder } = await start();
  await earshot.child.stop();
  const files = join(folder, 'redis/appendonlydir');
  expect(readdirSync(files).filter((name) => name.endsWith('.rdb'))).toEqual([]);
  writeFileSync(appendedFileIn(folder), 'damaged\n');
  expect(await refusalOf({ EARSHOT_DATA_DIR: folder })).toMatch(/did not start in .*append only file/);
});

function appendedFileIn(folder: string) {
  const files = join(folder, 'redis/appendonlydir');
  return join(files, readdirSync(files).find((name) => name.endsWith('.incr.aof'))!);
}

it.each([
  ['after a whole command', ''],
  ['inside a transaction', '*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$1\r\na\r\n$9\r\nhal'],
])('repairs a last write that ends in zeros %s, and keeps a copy', async (_, written) => {
  const { earshot, folder, expectKept } = await start();
  await earshot.child.stop();
  appendFileSync(appendedFileIn(folder), written + '\0'.repeat(100_000));
  const damaged = readFileSync(appendedFileIn(folder));
  await earshot.restart();
  await expectKept();
  const { copy } = JSON.parse(earshot.child.stderr.split('\n').find((line) => line.includes('ended in zeros'))!);
  expect(readFileSync(copy).equals(damaged)).toBe(true);
  await earshot.restart();
  await expectKept();
});

it('refuses zeros that are not at the end, and leaves the file as it is', async () => {
  const { earshot, folder } = await start();
  await earshot.child.stop();
  const damaged = readFileSync(appendedFileIn(folder));
  const middle = damaged.indexOf('*1\r\n$5\r\nMULTI');
  writeFileSync(appendedFileIn(folder), damaged.fill(0, middle, middle + 512));
  expect(await refusalOf({ EARSHOT_DATA_DIR: folder })).toMatch(/did not start in .*append only file/);
  expect(readFileSync(appendedFileIn(folder)).equals(damaged)).toBe(true);
});

it('has the ceiling that EARSHOT_MAX_MEMORY gives, however it is spelt', async () => {
  const { earshot } = await start();
  const ceiling = async () => Number((await earshot.withRedis((redis) => redis.config('GET', 'maxmemory')))[1]);
  expect(await ceiling()).toSatisfy((bytes) => bytes > 0 && bytes <= totalmem() / 4);
  for (const size of ['512mb', ' 0.5 GiB', '512M']) {
    await earshot.restart({ EARSHOT_MAX_MEMORY: size });
    expect(await ceiling()).toBe(2 ** 29);
  }
  for (const size of ['512', 'lots']) expect(await refusalOf({ EARSHOT_MAX_MEMORY: size })).toContain('like 512mb');
});

it.each([
  ['odd characters', `a b%20?#'"$é`],
  ['a long path', 'a long folder name/'.repeat(20)],
])('works from a folder with %s, which a second Earshot is refused', async (_, name) => {
  const folder = join(scratchFolder(), name);
  const temporary = join(scratchFolder(), 'long'.repeat(30));
  mkdirSync(temporary);
  const { earshot, expectKept } = await start({ EARSHOT_DATA_DIR: folder, TMPDIR: temporary });
  expect(await refusalOf({ EARSHOT_DATA_DIR: folder })).toContain('Another Earshot is using');
  await expectKept();
  await earshot.restart();
  await expectKept();
});

it('is not taken from an Earshot that is frozen', async () => {
  const env = { EARSHOT_DATA_DIR: scratchFolder() };
  (await serving(env)).child.process.kill('SIGSTOP');
  expect(await refusalOf(env)).toContain('Another Earshot is using');
});

it('goes to exactly one of two that reach for it at the same moment', async () => {
  const path = scratchFolder();
  const folders = range(2).map(() => new RedisFolder(path));
  const locked = await Promise.all(folders.map((folder) => folder.tryLock()));
  for (const folder of folders) folder.release();
  expect(locked.sort()).toEqual([false, true]);
});
