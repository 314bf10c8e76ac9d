import { cpSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { positionOf, Seat } from './support/agent.ts';
import { newFolder, removeFolder } from './support/processes.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();
const backup = newFolder();
afterAll(() => removeFolder(backup));

const scenes: any = {};

// Each meeting has "kept" in the backup, and a cursor from after two messages that the restore loses.
beforeAll(async () => {
  const { earshot } = room;
  for (const name of ['short', 'regrown']) {
    const meeting = await earshot.newMeeting();
    scenes[name] = { meeting, seat: await meeting.seat('Ann'), keptSeq: (await meeting.say('kept')).seq };
  }
  await earshot.child.stop();
  cpSync(earshot.env.EARSHOT_DATA_DIR!, backup, { recursive: true });
  await earshot.restart();
  for (const scene of Object.values<any>(scenes)) {
    for (const text of ['lost 1', 'lost 2']) await scene.meeting.say(text);
    scene.cursor = (await scene.seat.poll(null)).cursor;
  }
  await earshot.restart({ EARSHOT_DATA_DIR: backup });
  for (const [name, scene] of Object.entries<any>(scenes)) {
    scene.texts = name === 'short' ? ['new 1'] : ['new 1', 'new 2', 'new 3'];
    for (const text of scene.texts) await scene.meeting.say(text);
  }
});

const textsOf = (events) => events.map(({ data }) => data.message.text);

// First, while nothing else reads the log.
test("a cursor and maxAgeMs make nothing read another's log", async () => {
  const { seat, cursor } = scenes.regrown;
  const stranger = new Seat(await room.earshot.newAgent(), seat.joined);
  await room.earshot.withRedis(async (redis) => {
    await redis.config('RESETSTAT');
    await expect(stranger.poll(cursor, { maxAgeMs: 0 })).rejects.toMatchObject({ code: -32024 });
    await expect(stranger.stream({ cursor, maxAgeMs: 0 })).rejects.toMatchObject({ code: -32024 });
    expect(await redis.info('commandstats')).not.toMatch(/cmdstat_(lrange|lindex)/);
  });
});

test.each(['short', 'regrown'])('a poll from a lost place in a %s log is truncated, and goes on', async (name) => {
  const { seat, cursor, texts } = scenes[name];
  const polled = await seat.poll(cursor);
  expect([polled.truncated, textsOf(polled.events)]).toEqual([true, texts]);
  expect(await seat.poll(polled.cursor)).toMatchObject({ truncated: false, events: [] });
});

test.each(['short', 'regrown'])('so is a stream in a %s log', async (name) => {
  const { seat, cursor, texts, keptSeq } = scenes[name];
  const stream = await seat.stream({ cursor });
  await until(() => stream.of('event').length === texts.length);
  stream.close();
  expect(stream.of('active').map(({ truncated, cursor }) => [truncated, positionOf(cursor)])).toEqual([
    [true, keptSeq],
  ]);
  expect(textsOf(stream.of('event'))).toEqual(texts);
});

test.each(['short', 'regrown'])('so are a subscription and its refresh in a %s log', async (name) => {
  const { seat, cursor, texts } = scenes[name];
  const hook = room.receiver.hook();
  expect((await seat.subscribe(hook.url, { cursor })).truncated).toBe(true);
  const taken = await hook.takes(texts.length);
  expect(hook.texts).toEqual(texts);
  expect((await seat.subscribe(hook.url, { cursor })).truncated).toBe(true);
  expect((await seat.subscribe(hook.url, { cursor: taken.at(-1)!.body.cursor })).truncated).toBe(false);
});

test('a released cursor, which is only a position, is truncated when it is beyond the log', async () => {
  const { meeting, seat, keptSeq, texts } = scenes.short;
  expect(await seat.poll(`${meeting.id}-99`)).toMatchObject({ truncated: true, events: [] });
  const polled = await seat.poll(`${meeting.id}-${keptSeq}`);
  expect([polled.truncated, textsOf(polled.events)]).toEqual([false, texts]);
});
