import { describe, expect, test } from 'vitest';
import { sha256 } from '../src/base/crypto.ts';
import { LIMITS } from '../src/base/limits.ts';
import { keys } from '../src/redis/keys.ts';
import { Earshot } from './support/earshot.ts';
import { TestRedis } from './support/redis.ts';
import { useRoom } from './support/room.ts';
import { newSubscription } from './support/subscriber.ts';
import { range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,100,200' });
const SHORT = { ttlMs: 5000 };
const STATUSES = { rejected: 410, stuck: 503 };

/** A subscription with two dead letters and one undelivered event, which is about to expire. */
async function troubled(where = room) {
  const scene = await newSubscription(where, ({ text }) => STATUSES[text?.split(' ')[0] ?? ''] ?? 200);
  const { meeting, seat, hook, health } = scene;
  const seqs = [(await meeting.say('rejected 1')).seq, (await meeting.say('rejected 2')).seq];
  await meeting.say('stuck 1');
  await until(async () => (await health()).deadLetters.length === 2);
  const { refreshBefore } = await seat.subscribe(hook.url, SHORT);
  return { ...scene, seqs, refreshBefore };
}

const archived = ({ meeting }) =>
  until(() => room.earshot.withRedis(async (redis) => (await redis.keys(`*${meeting.id}:archive`)).length));

describe.concurrent('what an expired subscription left undelivered', () => {
  test('loses only the dead letter that a skip names', async () => {
    const scene = await troubled();
    const { order, health, seqs } = scene;
    await archived(scene);
    await order('skip', { seq: seqs[0] });
    expect(await health()).toMatchObject({ health: 'ended', deadLetters: [seqs[1]], missed: { count: 1 } });
    await order('skip');
    expect(await health()).toBeUndefined();
  });

  test('stays visible when it is made again, and its dead letters can be replayed', async () => {
    const scene = await troubled();
    const { meeting, seat, hook, order, health, seqs } = scene;
    await archived(scene);
    hook.respond = () => 200;
    await seat.subscribe(hook.url);
    expect(await health()).toMatchObject({ health: 'dead_letters', deadLetters: seqs, missed: { count: 1 } });
    expect(await order('replay')).toEqual({ replayed: seqs });
    await hook.hears('rejected 2');

    // Dismissing the record gives up on no event that is being retried.
    hook.respond = () => 503;
    const { seq } = await meeting.say('stuck 2');
    await until(async () => (await health()).failing.includes(seq));
    expect(await order('skip')).toEqual({ skipped: [] });
    expect(await health()).toMatchObject({ failing: [seq] });
    expect(await health()).not.toHaveProperty('missed');
  });

  test('is added to, and not replaced, when it expires a second time', async () => {
    const scene = await troubled();
    const { meeting, seat, hook, health, seqs } = scene;
    await archived(scene);
    const { cursor } = (await health()).missed;
    await seat.subscribe(hook.url, SHORT);
    await meeting.say('stuck 2');
    await until(async () => (await health()).health === 'ended');
    await archived(scene);
    expect(await health()).toMatchObject({ deadLetters: seqs, missed: { count: 2, cursor } });

    hook.respond = () => 200;
    await seat.subscribe(hook.url, { cursor });
    await hook.hears('stuck 2');
    expect(hook.texts).toEqual(['stuck 1', 'stuck 2']);
    expect(await health()).toMatchObject({ deadLetters: seqs });
    expect(await health()).not.toHaveProperty('missed');
  });

  test('outlasts a second life that delivers everything', async () => {
    const scene = await troubled();
    const { seat, hook, order, health } = scene;
    await archived(scene);
    hook.respond = () => 200;
    await seat.subscribe(hook.url, SHORT);
    await order('replay');
    await until(async () => (await health()).health === 'ended');
    await archived(scene);
    expect(await health()).toMatchObject({ deadLetters: [], missed: { count: 1 } });
  });

  test('is taken over too when it comes back before any worker has seen it expire', async () => {
    const redis = await TestRedis.start();
    const earshot = await Earshot.start({
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: room.receiver.origin,
      EARSHOT_REDIS_URL: redis.url,
    });
    try {
      const { seat, hook, health, seqs, refreshBefore } = await troubled({ ...room, earshot });
      await earshot.restart({ EARSHOT_ROLE: 'api' });
      await until(() => Date.now() > Date.parse(refreshBefore));
      hook.respond = () => 200;
      await seat.subscribe(hook.url, { cursor: (await health()).missed.cursor });
      await earshot.restart({ EARSHOT_ROLE: 'all' });
      await hook.hears('stuck 1');
      await until(async () => (await redis.client.hlen((await redis.client.keys('*:subscriptions'))[0])) === 1);
      expect(await health()).toMatchObject({ deadLetters: seqs });
      expect(await health()).not.toHaveProperty('missed');
    } finally {
      await earshot.stop();
      await redis.stop();
    }
  });
});

test("past the limit, a user's oldest passed challenge is forgotten and made again", async () => {
  const user = await room.earshot.newUser();
  const agent = await room.earshot.newAgent({}, user.managerKey);
  const seat = await agent.join((await room.earshot.newMeeting()).link, 'Ann');
  const [oldest, newest] = [room.receiver.hook(), room.receiver.hook()];
  await seat.subscribe(oldest.url);
  const others = range(LIMITS.rememberedChallenges - 1).flatMap((index) => [Date.now(), `other ${index}`]);
  await room.earshot.withRedis((redis) => redis.zadd(keys.verifiedBy(sha256(user.id)), ...others));
  await seat.subscribe(newest.url);

  for (const { url } of [newest, oldest]) {
    await seat.unsubscribe(url);
    await seat.subscribe(url);
  }
  expect([oldest.challenges.length, newest.challenges.length]).toEqual([2, 1]);
});
