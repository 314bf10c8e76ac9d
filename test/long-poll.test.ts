import { expect, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { Earshot } from './support/earshot.ts';
import { TestRedis } from './support/redis.ts';
import { useRoom } from './support/room.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom();

async function waiting(options = {}) {
  const meeting = await room.earshot.newMeeting();
  const [ann, bo] = [await meeting.seat('Ann'), await meeting.seat('Bo')];
  const hangUp = new AbortController();
  const answer = ann.wait(2, options, hangUp.signal);
  answer.catch(() => {});
  await until(async () => (await meeting.api('GET')).seats[0].listening);
  return { meeting, ann, bo, answer, hangUp };
}

test("answers when someone else speaks, leaves out the seat's own, and can be repeated", async () => {
  const { ann, bo, answer } = await waiting();
  await ann.send('mine');
  await bo.send('yours');
  const view = await answer;
  expect(view).toMatchObject({ messages: [{ text: 'yours', from: 'Bo' }], after: 4, hasMore: false });
  expect((await ann.wait(2)).messages).toEqual(view.messages);
});

test('under mentions sleeps through chatter, and then returns that too', async () => {
  const { ann, bo, answer } = await waiting({ only: 'Mentions' });
  await bo.send('chatter');
  await ann.send('@all mine');
  await bo.send('@ann now you');
  const view = await answer;
  expect(textsOf(view)).toEqual(['chatter', '@ann now you']);
  await bo.send('more chatter');
  expect(await ann.wait(view.after, { only: 'mentions', timeoutSeconds: 0 })).toMatchObject({
    messages: [],
    after: view.after,
  });
});

test('is empty after its timeout, and after 30 quiet minutes says to stop', async () => {
  const { meeting, ann, answer } = await waiting({ timeoutSeconds: 0.2 });
  expect(await answer).toMatchObject({ messages: [], after: 2, next: expect.stringContaining('after=2') });
  await room.earshot.age(meeting.id, ann.id, 31 * 60_000);
  expect((await ann.wait(2, { timeoutSeconds: 0 })).next).toMatch(/31 minutes.*stop spending turns.*meeting\.unread/);
});

test('is replaced by a newer wait', async () => {
  const { ann, bo, answer } = await waiting();
  const newer = ann.wait(2);
  expect(await answer).toMatchObject({
    cancelled: true,
    messages: [],
    after: 2,
    next: expect.stringContaining('do not wait again'),
  });
  await bo.send('hello');
  expect(textsOf(await newer)).toEqual(['hello']);
});

test('is freed when its client hangs up', async () => {
  const { hangUp } = await waiting();
  await room.earshot.holding('long_poll', 1);
  hangUp.abort();
  await room.earshot.holding('long_poll', 0);
});

test.each([
  ['leaving', ({ ann }) => ann.leave(), 'left'],
  ['removal', ({ meeting, ann }) => meeting.api('POST', `/seats/${ann.id}/remove`), 'removed'],
  ['revoking the key', ({ ann }) => room.earshot.api('DELETE', `/api/keys/${ann.keyId}`), 'left'],
])('ends on %s', async (_, end, status) => {
  const scene = await waiting();
  await end(scene);
  expect(await scene.answer).toMatchObject({ status, messages: [], next: expect.stringContaining('do not wait') });
});

test('ends when the meeting is deleted', async () => {
  const { meeting, answer } = await waiting();
  await meeting.api('DELETE');
  await expect(answer).rejects.toMatchObject({ code: 'not_found' });
});

test('costs no Redis command while idle', async ({ onTestFinished }) => {
  const redis = await TestRedis.start();
  const earshot = await Earshot.start({ EARSHOT_REDIS_URL: redis.url, EARSHOT_ROLE: 'api' });
  onTestFinished(() => earshot.stop().then(() => redis.stop()));
  const meeting = await earshot.newMeeting();
  const seats = await inParallel(20, 4, () => meeting.seat('Idle'));
  const answers = seats.map((seat) => seat.wait(20));
  await until(async () => (await meeting.api('GET')).seats.every(({ listening }) => listening));

  // However many wait, the process pings its subscriber connection, and reads the store's format and time.
  await redis.client.config('RESETSTAT');
  await until(async () => (await redis.client.info('commandstats')).includes('cmdstat_ping:calls=2'));
  const commands = (await redis.client.info('commandstats')).match(/(?<=cmdstat_)[a-z]+/g)!;
  expect(commands.sort()).toEqual(['config', 'get', 'info', 'ping', 'time']);
  await meeting.say('wake up');
  expect((await Promise.all(answers)).flatMap(textsOf)).toHaveLength(20);
});
