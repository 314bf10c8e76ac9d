import { expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { TASKS, textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range } from './support/until.ts';

const room = useRoom();

/** What the meeting counts against its limit, and the length of all that Redis has stored under its keys. */
const sizesOf = (meeting) =>
  room.earshot.withRedis(async (redis) => {
    const { bytes } = JSON.parse((await redis.hget(keys.inMeeting(meeting.id, 'record'), 'state'))!);
    let stored = 0;
    for (const key of await redis.keys(`*${meeting.id}*`)) {
      const read = { hash: ['HGETALL'], list: ['LRANGE', 0, -1], zset: ['ZRANGE', 0, -1], string: ['GET'] };
      const [command, ...args] = read[await redis.type(key)];
      stored += JSON.stringify(await redis.call(command, key, ...args)).replaceAll('\\"', '"').length;
    }
    return { counted: bytes, stored };
  });

async function crowded() {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const agent = await room.earshot.newAgent({ extensions: [TASKS] });
  const seats = await inParallel(100, 10, (index) => agent.join(meeting.link, `${'A long name '.repeat(4)}${index}`));
  return { meeting, agent, seats, before: await sizesOf(meeting) };
}

test('a receipt does not grow with the roster, and still gives the first result', async () => {
  const { meeting, seats, before } = await crowded();
  const first = await seats[0].send('ok', { idempotencyKey: 'first' });
  await inParallel(100, 10, (index) => seats[0].send('ok', { idempotencyKey: String(index) }));
  const after = await sizesOf(meeting);
  expect(after.counted - before.counted).toBeLessThan(101 * 1000);
  expect(after.stored).toBeLessThanOrEqual(after.counted);

  await seats[1].leave();
  expect(first.notListening).toHaveLength(99);
  expect(await seats[0].send('ok', { idempotencyKey: 'first' })).toEqual(first);
});

test('ended tasks share the roster, count against the limit, and stop counting when they are dropped', async () => {
  const { meeting, agent, seats, before } = await crowded();
  let { after } = await seats[0].read();
  const answers: any[] = [];
  const sizes: any[] = [];
  for (const round of range(45)) {
    const { taskId } = await seats[0].wait(after);
    await meeting.say(String(round));
    answers.push(await agent.rpc('tasks/get', { taskId }));
    after = answers.at(-1).result.structuredContent.after;
    sizes.push(await sizesOf(meeting));
  }
  expect(sizes[19].stored - before.stored).toBeLessThan(20 * 1500);
  expect(sizes[19].stored - before.stored).toBeLessThanOrEqual(sizes[19].counted - before.counted);
  // From the 21st on, only the messages add to it.
  expect(sizes[44].counted - sizes[24].counted).toBeLessThan(20 * 300);

  await seats[1].leave();
  expect(await agent.rpc('tasks/get', { taskId: answers[40].taskId })).toEqual(answers[40]);
});

test("a wait from 0 does not read the seat's own messages", async () => {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const ann = await meeting.seat('Ann');
  for (const text of ['one', 'two', 'three']) {
    await inParallel(100, 10, () => ann.send('x'.repeat(8000)));
    await meeting.say(text);
  }
  await room.earshot.withRedis(async (redis) => {
    await redis.config('RESETSTAT');
    expect(textsOf(await ann.wait(0))).toEqual(['one', 'two', 'three']);
    expect(Number(/cmdstat_lrange:calls=(\d+)/.exec(await redis.info('commandstats'))![1])).toBeLessThan(6);
  });
});

test('many calls of meeting_list at once share their reading of the seats', async () => {
  const agent = await room.earshot.newAgent();
  await inParallel(400, 20, async () => agent.join((await room.earshot.newMeeting()).link, 'Ann'));
  await room.earshot.withRedis(async (redis) => {
    await redis.config('RESETSTAT');
    const lists = await Promise.all(range(40).map(() => agent.tool('meeting_list')));
    expect(lists.map(({ seats, hasMore }) => [seats.length, hasMore])).toEqual(range(40).map(() => [200, true]));
    const seatsRead = Number(/cmdstat_hget:calls=(\d+)/.exec(await redis.info('commandstats'))![1]) / 2;
    expect(seatsRead).toBeLessThan(400 * 10);
  });
});
