// Faults that other webhook senders have had, and crashes. `npm run chaos` mixes them at random.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { ATTEMPT_TIMEOUT_MS } from '../src/outbound/sockets.ts';
import { keys, shardOf } from '../src/redis/keys.ts';
import { Earshot } from './support/earshot.ts';
import { cursorsSaved, meetingsHeld, readiness } from './support/fleet.ts';
import { newFleet } from './support/new-fleet.ts';
import { Network } from './support/proxy.ts';
import { Receiver, verifies } from './support/receiver.ts';
import { cutConnections, delayedJobs, QUEUE, wipeJobs } from './support/redis.ts';
import { inParallel, range, until } from './support/until.ts';

const numbers = (count) => range(count).map(String);
const textsSentTo = (hook) => hook.attempts.map(({ text }) => text);

test('after kill -9 of Earshot and its Redis, a restart delivers all that was owed with no new subscribe', async () => {
  const receiver = await Receiver.start();
  const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: receiver.origin });
  onTestFinished(() => receiver.stop().then(() => earshot.stop()));
  const meeting = await earshot.newMeeting();
  const hooks = [receiver.hook(() => undefined), receiver.hook(() => 503)];
  for (const [index, { url }] of hooks.entries()) await (await meeting.seat(`Seat ${index}`)).subscribe(url);
  const redisPid = Number(/process_id:(\d+)/.exec(await earshot.withRedis((redis) => redis.info()))![1]);
  for (const text of numbers(50)) await meeting.say(text);
  await until(() => hooks.every(({ attempts }) => attempts.length > 0));

  earshot.child.process.kill('SIGSTOP');
  process.kill(redisPid, 'SIGKILL');
  await earshot.child.stop('SIGKILL');
  for (const hook of hooks) hook.respond = () => 200;
  await earshot.restart();

  for (const hook of hooks) {
    const taken = await hook.takes(50, 40_000);
    expect(hook.texts).toEqual(numbers(50));
    expect(taken.every((delivery) => verifies(delivery))).toBe(true);
    expect(taken[0].headers['webhook-id']).toBe(hook.attempts[0].headers['webhook-id']);
    expect(hook.challenges).toHaveLength(1);
  }
});

test('a last message that comes while its meeting is being handed off or sent still goes', async () => {
  const fleet = await newFleet();
  const earshot = await fleet.add('all');
  await inParallel(20, 10, async () => {
    const { meeting, hook } = await fleet.subscribed(earshot, async ({ text }) => {
      if (text === 'first') await meeting.say('last');
      return 200;
    });
    await meeting.say('first');
    await hook.takes(2);
    expect(textsSentTo(hook)).toEqual(['first', 'last']);
  });
});

test("a job's id that outlives the job blocks neither the retry nor the sweep", async () => {
  const fleet = await newFleet();
  const { client } = fleet.redis;
  const earshot = await fleet.add('all', { EARSHOT_RETRY_DELAYS_MS: '3000' });
  const { meeting, hook } = await fleet.subscribed(earshot, () => 503);
  await meeting.say('one');
  const [retry] = await until(async () => (await delayedJobs(client)).length === 1 && delayedJobs(client));
  // The jobs' own keys stay, and BullMQ drops any job that is added under one of their ids.
  await client.del(`${QUEUE}:delayed`);
  expect(await client.exists(`${QUEUE}:${retry}`)).toBe(1);
  hook.respond = () => 200;
  await hook.hears('one', 40_000);
});

test('a worker resumes after a Redis outage, and is not ready meanwhile', async () => {
  const fleet = await newFleet();
  const [api, worker] = await Promise.all([fleet.add('api'), fleet.add('worker')]);
  const before = await fleet.subscribed(api, () => 503);
  await before.meeting.say('owed');
  await until(() => before.hook.attempts.length > 0);

  await fleet.redis.child.stop('SIGKILL');
  await readiness(worker, 503);
  expect((await worker.request('GET', '/healthz')).status).toBe(200);
  before.hook.respond = () => 200;
  await fleet.redis.restart();
  await Promise.all([readiness(api, 200), readiness(worker, 200)]);

  // A new meeting reaches the worker only through the queue.
  const after = await fleet.subscribed(api);
  await after.meeting.say('new');
  await Promise.all([before.hook.hears('owed'), after.hook.hears('new')]);
});

test('an api process is not ready while deliveries are owed and no worker runs', async () => {
  const fleet = await newFleet();
  const api = await fleet.add('api');
  await readiness(api, 200);
  const { meeting, hook } = await fleet.subscribed(api);
  await meeting.say('one');
  await fleet.redis.client.zincrby(keys.inShard(shardOf(meeting.id), 'due'), -60_000, meeting.id);
  expect((await readiness(api, 503)).error.message).toContain('no worker');
  await wipeJobs(fleet.redis.client);
  await fleet.add('worker');
  await hook.hears('one');
  await readiness(api, 200);
});

test('a worker that was frozen past its lease sends nothing that the next one sent', async () => {
  const fleet = await newFleet();
  const [api, first] = await Promise.all([fleet.add('api'), fleet.add('worker')]);
  const { meeting, hook } = await fleet.subscribed(api);
  await meeting.say('0');
  await cursorsSaved(meeting);
  await fleet.add('worker');

  first.child.process.kill('SIGSTOP');
  for (const text of numbers(10).slice(1)) await meeting.say(text);
  await hook.takes(10, 40_000);
  first.child.process.kill('SIGCONT');
  await until(async () => (await meetingsHeld(first)) === 0);
  await meeting.say('10');
  await hook.hears('10');
  expect(textsSentTo(hook)).toEqual(numbers(11));
});

test('an answer that came in time counts, although the worker stood still until after its deadline', async () => {
  const fleet = await newFleet();
  const earshot = await fleet.add('all');
  const { meeting, hook } = await fleet.subscribed(earshot, async () => {
    // Late, so that the freeze is too short to cost the lease.
    await sleep(ATTEMPT_TIMEOUT_MS - 1500);
    earshot.child.process.kill('SIGSTOP');
    hook.respond = () => 200;
    return 200;
  });
  await meeting.say('0');
  const { at } = await hook.hears('0');
  await until(() => Date.now() > at + ATTEMPT_TIMEOUT_MS + 100);
  earshot.child.process.kill('SIGCONT');
  await meeting.say('1');
  await hook.hears('1');
  expect(textsSentTo(hook)).toEqual(numbers(2));
});

test('a worker that is cut off from Redis gives way, and takes work again when it is back', async () => {
  const fleet = await newFleet();
  const network = await Network.to(fleet.redis.port);
  onTestFinished(() => network.stop());
  const [api, first] = await Promise.all([
    fleet.add('api'),
    fleet.add('worker', { EARSHOT_REDIS_URL: network.redisUrl }),
  ]);
  const { meeting, hook } = await fleet.subscribed(api);
  await until(() => meetingsHeld(first));
  network.silence();
  const second = await fleet.add('worker');
  await meeting.say('0');
  await hook.hears('0', 40_000);
  network.mend();
  await until(async () => (await meetingsHeld(first)) === 0);
  await second.child.stop();
  await meeting.say('1');
  await hook.hears('1');
  expect(textsSentTo(hook)).toEqual(['0', '1']);
});

test('leases and jobs that vanish, as under eviction, lose nothing', async () => {
  const fleet = await newFleet();
  const { client } = fleet.redis;
  const { meeting, hook } = await fleet.subscribed(await fleet.add('all'), () => 503);
  for (const text of numbers(5)) await meeting.say(text);
  await until(async () => (await delayedJobs(client)).length > 0);
  await Promise.all([wipeJobs(client), client.del(await client.keys('*:holder:*'))]);
  hook.respond = () => 200;
  await hook.hears('4', 40_000);
  expect([...new Set(hook.texts)]).toEqual(numbers(5));
});

test('wake-ups that are lost with a connection lose no message', async () => {
  const fleet = await newFleet();
  const [api] = await Promise.all([fleet.add('api'), fleet.add('worker')]);
  const { meeting, hook } = await fleet.subscribed(api);
  for (const text of numbers(10)) {
    await cutConnections(fleet.redis.client);
    await until(() => meeting.say(text, { idempotencyKey: text }));
  }
  await hook.hears('9');
  expect([...new Set(hook.texts)]).toEqual(numbers(10));
});

test('when Redis has lost its latest writes, what is said in their place is delivered', async () => {
  const fleet = await newFleet();
  const { redis } = fleet;
  const earshot = await fleet.add('all');
  const { meeting, hook } = await fleet.subscribed(earshot);
  await meeting.say('kept');
  await cursorsSaved(meeting);
  const [files, earlier] = [join(redis.folder, 'appendonlydir'), join(redis.folder, 'earlier')];
  redis.child.process.kill('SIGSTOP');
  cpSync(files, earlier, { recursive: true });
  redis.child.process.kill('SIGCONT');
  for (const text of ['lost', 'lost too']) await meeting.say(text);
  await hook.hears('lost too');

  await redis.child.stop('SIGKILL');
  rmSync(files, { recursive: true });
  cpSync(earlier, files, { recursive: true });
  await redis.restart();
  for (const text of ['a', 'b', 'c']) await until(() => meeting.say(text, { idempotencyKey: text }));
  await hook.hears('c', 40_000);
  expect(hook.texts).toEqual(['kept', 'lost', 'lost too', 'a', 'b', 'c']);
  expect(new Set(hook.taken.map(({ headers }) => headers['webhook-id'])).size).toBe(6);
});

test('a dead endpoint causes no repeat to a healthy one in its meeting', async () => {
  const fleet = await newFleet();
  const { meeting, seat, hook } = await fleet.subscribed(await fleet.add('all'));
  const dead = fleet.receiver.hook((_, response) => void response.destroy());
  await seat.subscribe(dead.url);
  for (const text of numbers(5)) {
    const failures = dead.attempts.length;
    await meeting.say(text);
    await until(() => dead.attempts.length > failures + 1);
  }
  await hook.takes(5);
  expect(textsSentTo(hook)).toEqual(numbers(5));
});

test('a kept connection that closes as it is reused costs no failed attempt', async () => {
  const fleet = await newFleet();
  const earshot = await fleet.add('all', { EARSHOT_RETRY_DELAYS_MS: '600000' });
  const used = new WeakSet();
  const { meeting, hook } = await fleet.subscribed(earshot, (_, response) => {
    if (used.has(response.socket!)) return void response.destroy();
    used.add(response.socket!);
    return 200;
  });
  for (const text of numbers(5)) await meeting.say(text);
  await hook.takes(5);
  expect(hook.texts).toEqual(numbers(5));
  expect(hook.attempts.length).toBeGreaterThan(5);
  expect(await earshot.metric('earshot_delivery_attempts_total{outcome="down"}')).toBe(0);
});
