import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FORMAT, FORMAT_KEY } from '../src/redis/migrations/migrate.ts';
import { textsOf } from './support/agent.ts';
import { Earshot, type Env } from './support/earshot.ts';
import type { Fleet } from './support/fleet.ts';
import { launch, refusalOf } from './support/launch.ts';
import { newFleet } from './support/new-fleet.ts';
import { Receiver } from './support/receiver.ts';
import { releasedCli } from './support/released.ts';
import { storeEverything, storeQueuedActions } from './support/released-store.ts';
import { inParallel, until } from './support/until.ts';

let RELEASED: string;
beforeAll(async () => {
  RELEASED = await releasedCli();
}, 600_000);

async function startReleased(receiver: Receiver, env: Env = {}) {
  const settings = { EARSHOT_TRUSTED_CALLBACK_ORIGINS: receiver.origin, EARSHOT_RETRY_DELAYS_MS: '100,200,400' };
  const earshot = await Earshot.start({ ...settings, ...env }, RELEASED);
  onTestFinished(() => earshot.stop());
  return earshot;
}

const redisOf = ({ redis, nodes }: Fleet) => ({
  EARSHOT_REDIS_URL: redis.url,
  EARSHOT_REDIS_CLUSTER: String(nodes.length > 1),
});
const keysIn = async ({ nodes }: Fleet, pattern: string) =>
  (await Promise.all(nodes.map(({ client }) => client.keys(pattern)))).flat();
const onAnyNode = ({ nodes }: Fleet, command: string, key: string) =>
  Promise.any(nodes.map(({ client }) => client.call(command, key)));
const secondProcess = (earshot: Earshot) => ({ ...earshot.env, EARSHOT_PORT: '0' });

/**
 * Runs a migration that dies just before it sends Redis the `nth` command that matches. The process kills itself,
 * because a signal from here could come after a short phase is over.
 */
async function migrateUntilKilled(fleet: Fleet, earshot: Earshot, command: RegExp, nth: number) {
  const preload = `
    import { Socket } from 'node:net';
    const { write } = Socket.prototype;
    let seen = 0;
    Socket.prototype.write = function (data, ...rest) {
      if (${command}.test(data) && ++seen === ${nth}) {
        // Sends the earlier commands of this turn.
        this.uncork();
        process.kill(process.pid, 'SIGKILL');
      }
      return write.call(this, data, ...rest);
    };`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(preload)}`;
  const killed = launch({ ...secondProcess(earshot), NODE_OPTIONS });
  await until(() => !killed.running || killed.stdout.includes('listening'), 50_000);
  expect(killed.process.signalCode, killed.stderr).toBe('SIGKILL');
  // This spares the wait for its lock to lapse, which the kill half-way sits through.
  for (const lock of await keysIn(fleet, 'earshot:migration-lock:*')) await onAnyNode(fleet, 'DEL', lock);
}

test('the embedded store opens whole, and the released Earshot can go back to the copy', async () => {
  const receiver = await Receiver.start();
  onTestFinished(() => receiver.stop());
  const earshot = await startReleased(receiver, { EARSHOT_SECRET: undefined });
  const checkEverything = await storeEverything(earshot, receiver);
  const meeting = await earshot.newMeeting();
  await meeting.say('before');

  await earshot.restart();
  await checkEverything();
  await meeting.say('after');
  await earshot.restart();
  expect(earshot.child.stderr).not.toContain('migrating');

  await expect(earshot.restart({}, RELEASED)).rejects.toThrow('upgrade Earshot');
  await earshot.restart({ EARSHOT_DATA_DIR: join(earshot.env.EARSHOT_DATA_DIR!, 'format-1-copy') }, RELEASED);
  expect(textsOf(await meeting.api('GET', '/messages?after=0'))).toEqual(['before']);
}, 120_000);

test.each([
  ['one Redis', false],
  ['a cluster', true],
])(
  'on %s, a migration that was killed half-way is finished by one of two that start together',
  async (_, cluster) => {
    const fleet = await newFleet({ cluster });
    const earshot = await startReleased(fleet.receiver, redisOf(fleet));
    const checkEverything = await storeEverything(earshot, fleet.receiver);
    await inParallel(600, 16, () => earshot.newMeeting());
    await earshot.child.stop();
    const expiring = await keysIn(fleet, 'earshot:1:grant-secret:refresh:*');
    const expiries = await Promise.all(expiring.map((key) => onAnyNode(fleet, 'PEXPIRETIME', key)));

    const monitors = await Promise.all(fleet.nodes.map(({ client }) => client.monitor()));
    const killed = launch(secondProcess(earshot));
    const killAtFirstMeeting = (_time, [command, key]) => {
      if (command === 'RENAME' && key.includes(':meeting:')) killed.process.kill('SIGKILL');
    };
    for (const monitor of monitors) monitor.on('monitor', killAtFirstMeeting);
    await killed.exited;
    for (const monitor of monitors) monitor.disconnect();
    expect(await keysIn(fleet, 'earshot:{s*}:meeting:*')).not.toEqual([]);
    expect(await keysIn(fleet, 'earshot:1:{s*}:meeting:*')).not.toEqual([]);
    await expect(earshot.restart({}, RELEASED)).rejects.toThrow('upgrade Earshot');

    const [other] = await Promise.all([fleet.add('worker'), earshot.restart()]);
    expect((other.child.stderr + earshot.child.stderr).match(/migrated the store/g)).toHaveLength(1);
    expect(await keysIn(fleet, 'earshot:1:*')).toEqual([]);
    const moved = expiring.map((key) => onAnyNode(fleet, 'PEXPIRETIME', key.replace(':1:', ':')));
    expect(expiries).toHaveLength(1);
    expect(await Promise.all(moved)).toEqual(expiries);
    await checkEverything();
  },
  120_000,
);

test('a migration that was killed among the accounts, and again in the last pass over the keys, loses nothing', async () => {
  const fleet = await newFleet();
  const earshot = await startReleased(fleet.receiver, redisOf(fleet));
  const checkEverything = await storeEverything(earshot, fleet.receiver);
  await earshot.child.stop();
  const [refreshToken] = await keysIn(fleet, 'earshot:1:grant-secret:refresh:*');
  const movedToken = refreshToken.replace(':1:', ':');
  const expiry = await onAnyNode(fleet, 'PEXPIRETIME', refreshToken);

  await migrateUntilKilled(fleet, earshot, /\neval.*\nearshot:1:\{accounts\}:/is, 10);
  await until(async () => (await keysIn(fleet, 'earshot:{accounts}:*')).length > 0);
  expect(await keysIn(fleet, 'earshot:1:{accounts}:*')).not.toEqual([]);
  expect(await keysIn(fleet, 'earshot:{s*}:meeting:*')).toEqual([]);
  await expect(earshot.restart({}, RELEASED)).rejects.toThrow('upgrade Earshot');

  // A key with no hash tag is copied and then deleted, and this kill comes between the two.
  await migrateUntilKilled(fleet, earshot, /\ndel\r.*\nearshot:1:grant-secret:refresh:/is, 1);
  expect(await keysIn(fleet, 'earshot:1:{s*}:meeting:*')).toEqual([]);
  expect((await keysIn(fleet, '*:grant-secret:refresh:*')).sort()).toEqual([refreshToken, movedToken]);
  await expect(earshot.restart({}, RELEASED)).rejects.toThrow('upgrade Earshot');

  await earshot.restart();
  expect(await keysIn(fleet, 'earshot:1:*')).toEqual([]);
  expect(await onAnyNode(fleet, 'PEXPIRETIME', movedToken)).toBe(expiry);
  await checkEverything();
}, 120_000);

test('a replay and a skip that no worker had applied are applied afterwards', async () => {
  const fleet = await newFleet();
  const earshot = await startReleased(fleet.receiver, { ...redisOf(fleet), EARSHOT_ROLE: 'api' });
  const worker = await startReleased(fleet.receiver, { ...redisOf(fleet), EARSHOT_ROLE: 'worker' });
  const checkActions = await storeQueuedActions(earshot, fleet.receiver, worker);
  await earshot.restart({ EARSHOT_ROLE: 'all' });
  await checkActions();
});

test('a deleted meeting still tells its subscribers so', async () => {
  const fleet = await newFleet();
  const earshot = await startReleased(fleet.receiver, { ...redisOf(fleet), EARSHOT_ROLE: 'api' });
  const { meeting, hook } = await fleet.subscribed(earshot);
  await meeting.api('DELETE');
  await earshot.restart({ EARSHOT_ROLE: 'all' });
  expect((await hook.takes(1))[0].body.type).toBe('terminated');
  await until(async () => (await keysIn(fleet, `*${meeting.id}*`)).length === 0);
});

describe('nothing is migrated', () => {
  test.each([
    ['one Redis', false],
    ['a cluster', true],
  ])('on %s while a released process is connected', async (_, cluster) => {
    const fleet = await newFleet({ cluster });
    const earshot = await startReleased(fleet.receiver, redisOf(fleet));
    expect(await refusalOf(secondProcess(earshot))).toContain('an older Earshot is still connected');
    await earshot.restart({}, RELEASED);
    await earshot.newMeeting();
  });

  test('with the wrong secret', async () => {
    const earshot = await Earshot.start({}, RELEASED);
    onTestFinished(() => earshot.stop());
    await earshot.child.stop();
    expect(await refusalOf({ ...earshot.env, EARSHOT_SECRET: 'x'.repeat(32) })).toContain('not the secret');
    expect(existsSync(join(earshot.env.EARSHOT_DATA_DIR!, 'format-1-copy'))).toBe(false);
    await earshot.restart({}, RELEASED);
  });
});

test('a released process that was cut off during the migration can neither read nor write afterwards', async () => {
  const fleet = await newFleet();
  const old = await startReleased(fleet.receiver, redisOf(fleet));
  const { meeting, seat, hook } = await fleet.subscribed(old);
  await meeting.say('before');
  await hook.hears('before');
  old.child.process.kill('SIGSTOP');
  await fleet.redis.client.call('CLIENT', 'KILL', 'TYPE', 'pubsub');

  const migrated = await fleet.add('all');
  old.child.process.kill('SIGCONT');
  await expect(seat.send('through the old one')).rejects.toThrow();
  await until(async () => (await old.request('GET', '/api/meetings')).status === 401);
  await seat.as({}, migrated.url).send('through the new one');
  const { messages } = await migrated.api('GET', `/api/meetings/${meeting.id}/messages?after=0`);
  expect(textsOf({ messages })).toEqual(['before', 'through the new one']);
});

test('a running process stops when a newer release starts to migrate its store', async () => {
  const fleet = await newFleet();
  const { child } = await fleet.add('all');
  await fleet.redis.client.set(FORMAT_KEY, `${FORMAT}-to-${FORMAT + 1}`);
  expect(await child.exited).toBe(1);
  expect(child.stderr).toContain('upgrade Earshot');
});
