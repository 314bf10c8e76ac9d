import { describe, expect, test } from 'vitest';
import { positionOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { newSubscription } from './support/subscriber.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,100,200' });
const subscribed = (respond?, options = {}) => newSubscription(room, respond, options);
const healthIs = (scene, health) => until(async () => (await scene.health())?.health === health && scene.health());
const archived = ({ id }) =>
  until(() => room.earshot.withRedis(async (redis) => (await redis.keys(`*${id}:archive`)).length));

describe('a dead letter', () => {
  async function closedWithDeadLetters() {
    const scene = await subscribed(({ text }) => (text?.startsWith('bad') ? 410 : 200));
    const seqs = [(await scene.meeting.say('bad 1')).seq, (await scene.meeting.say('bad 2')).seq];
    await scene.meeting.api('POST', '/close');
    expect(await healthIs(scene, 'ended')).toMatchObject({ id: scene.grant.id, active: false, deadLetters: seqs });
    return { ...scene, seqs };
  }

  test('outlives the closing of its meeting, and can be replayed more than once', async () => {
    const { hook, order, health, seqs } = await closedWithDeadLetters();
    const [first] = hook.attempts;
    await order('replay', { seq: seqs[0] });
    await until(() => hook.attempts.filter(({ text }) => text === 'bad 1').length === 2);
    expect((await healthIs({ health }, 'ended')).deadLetters).toEqual(seqs);

    hook.respond = () => 200;
    expect(await order('replay')).toEqual({ replayed: seqs });
    await hook.hears('bad 2');
    expect((await hook.hears('bad 1')).headers['webhook-id']).toBe(first.headers['webhook-id']);
    await until(async () => (await health()) === undefined);
    expect(hook.attempts.filter(({ body }) => body.type === 'terminated')).toHaveLength(1);
  });

  test('is replayed for a limited time after its meeting has closed, and can then be replayed again', async () => {
    const { meeting, seat, hook, order, health, seqs, grant } = await closedWithDeadLetters();
    hook.respond = () => 429;
    await order('replay');
    expect((await health()).expiresAt).toBe(grant.refreshBefore);
    await seat.subscribe(hook.url, { ttlMs: 5000 });
    await archived(meeting);
    expect(await health()).toMatchObject({ health: 'ended', deadLetters: seqs });

    expect(await order('replay', { seq: seqs[1] })).toEqual({ replayed: [seqs[1]] });
    expect(Date.parse((await health()).expiresAt)).toBeGreaterThan(Date.now() + 3_600_000);
    hook.respond = () => 200;
    await hook.hears('bad 2');
    expect(await healthIs({ health }, 'ended')).toMatchObject({ deadLetters: [seqs[0]] });
    expect(hook.texts).not.toContain('bad 1');
  });

  test('is one again if its subscription expires during its replay', async () => {
    const { meeting, seat, hook, order, health } = await subscribed(() => 410);
    const { seq } = await meeting.say('bad');
    await until(async () => (await health()).deadLetters.length);
    hook.respond = () => 429;
    await order('replay');
    await seat.subscribe(hook.url, { ttlMs: 5000 });
    await archived(meeting);
    expect(await health()).toMatchObject({ health: 'ended', deadLetters: [seq] });
    expect(await health()).not.toHaveProperty('missed');
  });

  test('is not replayed to a seat that has lost its access since, and can be dismissed', async () => {
    const { meeting, seat, order, health } = await closedWithDeadLetters();
    await meeting.api('POST', `/seats/${seat.id}/remove`);
    await expect(order('replay')).rejects.toThrow(/409.*lost its access/);
    await order('skip');
    expect(await health()).toBeUndefined();
  });

  test('goes with its meeting', async () => {
    const { meeting } = await closedWithDeadLetters();
    await meeting.api('DELETE');
    expect(await room.earshot.withRedis((redis) => redis.keys(`*${meeting.id}*`))).toEqual([]);
  });

  test('past the thousandth 410 is counted, and the subscription goes on', async () => {
    const { meeting, hook, health } = await subscribed(({ text }) => (text === 'wanted' ? 200 : 410));
    await inParallel(1003, 20, () => meeting.say('unwanted'));
    await meeting.say('wanted');
    await hook.hears('wanted', 50_000);
    await until(async () => (await health()).backlog === 0);
    expect(await health()).toMatchObject({ active: true, unlistedDeadLetters: 3, deadLetters: { length: 1000 } });
  });
});

test('an expired subscription leaves a record of what it missed, until its subscriber has caught up', async () => {
  const scene = await subscribed(() => 503, { ttlMs: 5000 });
  const { meeting, seat, hook, order, health } = scene;
  for (const text of ['one', 'two']) await meeting.say(text);
  await healthIs(scene, 'ended');
  await archived(meeting);
  await meeting.say('after the end');
  const { missed } = await health();
  expect(missed).toMatchObject({ count: 2, expiredAt: scene.grant.refreshBefore });
  await expect(order('replay')).rejects.toThrow(/409.*expired/);

  hook.respond = () => 200;
  await seat.subscribe(hook.url, { cursor: missed.cursor });
  await hook.hears('after the end');
  expect(hook.texts).toEqual(['one', 'two', 'after the end']);
  expect(await health()).not.toHaveProperty('missed');
});

test.each([502, 504, 'a cut connection'])('one event that always gets %s blocks no later one', async (failure) => {
  const { meeting, hook, health } = await subscribed(({ text }, response) => {
    if (text !== 'bad') return 200;
    return typeof failure === 'number' ? failure : void response.destroy();
  });
  const { seq } = await meeting.say('bad');
  for (const text of ['one', 'two']) await meeting.say(text);
  await until(async () => (await health()).deadLetters.length === 1 && hook.texts.length === 2);
  expect(hook.texts).toEqual(['one', 'two']);
  expect(hook.attempts.slice(0, 4).map(({ text }) => text)).toEqual(['bad', 'bad', 'bad', 'bad']);
  expect(positionOf(hook.taken[0].body.cursor)).toBe(seq - 1);
  expect(await health()).toMatchObject({ active: true, deadLetters: [seq] });
});

test.each([425, 500])('a gap that gets %i is retried until it is accepted, and blocks no event', async (status) => {
  const { meeting, hook, health, order } = await subscribed(({ text, body }) => {
    if (body.type === 'gap') return hook.texts.includes('next') ? 200 : status;
    return text === 'stuck' ? 429 : 200;
  });
  await meeting.say('stuck');
  await until(async () => (await health()).failing.length === 1);
  await order('skip');
  await meeting.say('next');
  expect((await hook.takes(2)).map(({ body, text }) => body.type ?? text)).toEqual(['next', 'gap']);
  const gaps = hook.attempts.filter(({ body }) => body.type === 'gap');
  expect(new Set(gaps.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
});

test('a ring that is retried has the same body', async () => {
  const { meeting, hook } = await subscribed(() => (hook.attempts.length < 3 ? 503 : 200), { name: 'meeting.unread' });
  await meeting.say('one');
  await hook.takes(1);
  expect(hook.attempts).toHaveLength(3);
  expect(new Set(hook.attempts.map(({ raw }) => raw)).size).toBe(1);
});

describe('health', () => {
  test('is "behind" for a slow callback, and healthy once it has caught up', async () => {
    let slow = true;
    const scene = await subscribed(() => (slow ? new Promise((resolve) => setTimeout(resolve, 1000, 200)) : 200));
    await inParallel(250, 20, () => scene.meeting.say('more'));
    expect(await scene.health()).toMatchObject({ health: 'behind', active: true });
    slow = false;
    expect(await healthIs(scene, 'healthy')).toMatchObject({ active: true });
  });

  test('counts as backlog only what would be sent', async () => {
    const { meeting, health } = await subscribed(() => 429, { name: 'meeting.participant' });
    await meeting.seat('Announced');
    await meeting.api('PATCH', '', { private: true });
    for (const index of range(3)) await (await meeting.seat(`Knocker ${index}`)).leave();
    expect((await health()).backlog).toBe(1);
  });
});
