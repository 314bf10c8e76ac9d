import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Agent } from './support/agent.ts';
import { scratchFolder } from './support/command.ts';
import { Earshot, type Env, type Meeting } from './support/earshot.ts';
import { newFleet } from './support/new-fleet.ts';
import { OAuthApp, Visitor } from './support/oauth.ts';
import { Receiver } from './support/receiver.ts';
import { inParallel, range, until } from './support/until.ts';

const TEXT = 'x'.repeat(32_000);
const NEARLY_FULL = 'nearly out of memory or disk';

async function start(env: Env) {
  const receiver = await Receiver.start();
  onTestFinished(() => receiver.stop());
  const settings = { EARSHOT_TRUSTED_CALLBACK_ORIGINS: receiver.origin, EARSHOT_RETRY_DELAYS_MS: '200' };
  const earshot = await Earshot.start({ ...settings, ...env });
  onTestFinished(() => earshot.stop());
  return { earshot, receiver };
}

/** Speaks, many at a time, until every speaker is refused. */
async function fill(meeting: Meeting) {
  await inParallel(64, 64, async () => {
    for (let refused = false; !refused; ) {
      await meeting.say(TEXT).catch((error) => {
        expect(error.message).toContain(NEARLY_FULL);
        refused = true;
      });
    }
  });
}

/** `keepFull` takes away what room is left, so that a refusal does not hang on a few bytes. */
async function expectAllButNewContent(earshot: Earshot, receiver: Receiver, keepFull: () => Promise<Env>) {
  const [small, large] = [await earshot.newMeeting(), await earshot.newMeeting()];
  const [listener, revoked] = [await small.seat('Listener'), await small.seat('Revoked')];
  const hook = receiver.hook(() => 503);
  await listener.subscribe(hook.url);
  const accepted = await listener.send('sent once', { idempotencyKey: 'once' });
  await small.say('owed');
  await fill(large);
  await earshot.restart(await keepFull());

  for (const storeMore of [
    () => small.say('more'),
    () => listener.send('more'),
    () => small.api('PATCH', '', { agenda: TEXT.slice(0, 1000) }),
    () => listener.agent.join(small.link, 'Another'),
    () => listener.subscribe(receiver.hook().url),
    () => earshot.newMeeting(),
    () => earshot.newAgent(),
    () => earshot.newUser(),
  ]) {
    await expect(storeMore(), String(storeMore)).rejects.toThrow(NEARLY_FULL);
  }
  expect((await listener.send('sent once', { idempotencyKey: 'once' })).id).toBe(accepted.id);

  hook.respond = () => 200;
  await listener.subscribe(hook.url);
  await hook.hears('owed');
  expect((await new Visitor(earshot.url).signIn()).cookies.size).toBeGreaterThan(0);
  const { access_token } = await (await OAuthApp.register(earshot.url)).tokens();
  await new Agent(earshot.url, access_token).join(small.link, 'Listener', { seat: listener.id });
  expect((await revoked.read(0)).messages).toHaveLength(2);
  await earshot.api('DELETE', `/api/keys/${revoked.keyId}`);
  await expect(revoked.read()).rejects.toThrow();
  await earshot.api('GET', '/readyz');

  await large.api('DELETE');
  await until(() => small.say('room again'));
  expect(earshot.child.stderr).not.toContain('"level":"error"');
}

test('the embedded Redis refuses only new content, also when it starts above its ceiling', async () => {
  const { earshot, receiver } = await start({ EARSHOT_MAX_MEMORY: '32mb' });
  await expectAllButNewContent(earshot, receiver, async () => ({ EARSHOT_MAX_MEMORY: '16mb' }));
});

test.each([
  ['one Redis', false],
  ['a cluster', true],
])('%s with a maxmemory refuses only new content', async (_, cluster) => {
  const fleet = await newFleet({ cluster });
  const setCeiling = (size: string) =>
    Promise.all(fleet.nodes.map(({ client }) => client.config('SET', 'maxmemory', size)));
  await setCeiling('40mb');
  await expectAllButNewContent(await fleet.add('all'), fleet.receiver, () => setCeiling('38mb').then(() => ({})));
});

const bytesIn = (folder: string) =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

test('deleting a meeting frees its disk', async () => {
  const { earshot } = await start({});
  const files = join(earshot.env.EARSHOT_DATA_DIR!, 'redis/appendonlydir');
  const [kept, deleted] = [await earshot.newMeeting(), await earshot.newMeeting()];
  await kept.say('kept');
  await inParallel(300, 8, () => deleted.say(TEXT));
  expect(bytesIn(files)).toBeGreaterThan(9_000_000);
  await deleted.api('DELETE');
  await until(() => bytesIn(files) < 500_000);
  await earshot.restart();
  expect((await kept.api('GET', '/messages')).messages).toMatchObject([{ text: 'kept' }]);
});

test('an idle server that is probed writes next to nothing', async () => {
  const { earshot } = await start({});
  const files = join(earshot.env.EARSHOT_DATA_DIR!, 'redis/appendonlydir');
  await (await earshot.newMeeting()).say('long ago');
  const [before, startedAt] = [bytesIn(files), Date.now()];
  // Three sweeps.
  await until(async () => (await earshot.api('GET', '/readyz')) && Date.now() > startedAt + 6000);
  expect(bytesIn(files) - before).toBeLessThan(1000);
});

test('a small disk refuses only new content, and never stops Redis', async ({ skip }) => {
  const disk = scratchFolder();
  const mount = (options: string) => spawnSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', disk]).status === 0;
  skip(!mount('size=96m'), 'mounting a small disk needs root on Linux');
  onTestFinished(() => void spawnSync('umount', [disk]));
  const { earshot, receiver } = await start({ EARSHOT_DATA_DIR: disk });

  // More in all than the disk holds, so it works only if rewrites fit and give the room back.
  for (const _ of range(4)) {
    const meeting = await until(() => earshot.newMeeting());
    await until(async () => {
      await fill(meeting);
      return (await meeting.api('GET')).messageCount * TEXT.length > 24_000_000;
    });
    await meeting.api('DELETE');
  }
  await until(() => bytesIn(join(disk, 'redis/appendonlydir')) < 500_000);
  expect(earshot.child.stderr).not.toContain('"level":"error"');

  await expectAllButNewContent(earshot, receiver, async () => {
    expect(mount('remount,size=76m')).toBe(true);
    return {};
  });
}, 120_000);
