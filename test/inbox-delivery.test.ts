import { describe, expect, test } from 'vitest';
import { inboxIdOf } from '../src/base/ids.ts';
import { LIMITS } from '../src/base/limits.ts';
import { keys } from '../src/redis/keys.ts';
import { positionOf } from './support/agent.ts';
import { newStandingAgent } from './support/inbox.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50,50,50' });

/** Has each meeting say "0", "1" and so on, and waits until the inbox has it all. Returns the cursor before that. */
async function fill({ inbox, meetings }, count: number) {
  const { cursor } = await inbox.poll(null);
  for (const index of range(count)) await Promise.all(meetings.map((meeting) => meeting.say(`${index}`)));
  await until(async () => positionOf((await inbox.poll(null)).cursor) >= positionOf(cursor) + count * meetings.length);
  return cursor;
}

const textsFrom = (meeting, deliveries) =>
  deliveries.filter(({ body }) => body.data.meeting === meeting.id).map(({ text }) => text);

describe("an inbox's webhook", () => {
  test('has 16 meetings in flight, one request for each, and gives out no cursor past what is owed', async () => {
    const scene = await newStandingAgent(room, 20);
    const cursor = await fill(scene, 3);
    const held: (() => void)[] = [];
    const hook = room.receiver.hook(() => new Promise((resolve) => held.push(() => resolve(200))));
    await scene.inbox.subscribe(hook.url, { cursor });
    await until(() => held.length === 16);
    expect(new Set(hook.attempts.map(({ body }) => body.data.meeting)).size).toBe(16);
    expect(await scene.health()).toMatchObject({ backlog: 60 });

    // The oldest event stays in flight while every other meeting is finished.
    const oldest = hook.attempts.findIndex(({ body }) => positionOf(body.cursor) > positionOf(cursor));
    hook.respond = () => 200;
    for (const release of held.filter((_, index) => index !== oldest)) release();
    await hook.takes(57);
    expect(new Set(hook.taken.map(({ body }) => positionOf(body.cursor)))).toEqual(new Set([positionOf(cursor)]));
    await until(async () => (await scene.health()).backlog === 3);
    held[oldest]();
    await hook.takes(60);
    for (const meeting of scene.meetings) expect(textsFrom(meeting, hook.attempts)).toEqual(['0', '1', '2']);
  });

  test('counts 16 requests that fail together as one failure, and repeats nothing that was taken, across a restart', async () => {
    const scene = await newStandingAgent(room, 18);
    const cursor = await fill(scene, 3);
    const unlucky = new Set(scene.meetings.slice(0, 9).map(({ id }) => id));
    const hook = room.receiver.hook(({ body }, response) =>
      unlucky.has(body.data.meeting) ? void response.writeHead(429, { 'retry-after': '600' }).end() : 200,
    );
    const { id } = await scene.inbox.subscribe(hook.url, { cursor });
    await until(async () => (await scene.health()).throttled);
    expect(await scene.health()).toMatchObject({ health: 'retrying', active: true, backlog: 54 - hook.taken.length });

    await room.earshot.restart();
    unlucky.clear();
    await scene.api('POST', `/subscriptions/${id}/replay`, {});
    await hook.takes(54);
    for (const meeting of scene.meetings) expect(textsFrom(meeting, hook.taken)).toEqual(['0', '1', '2']);
    await until(async () => (await scene.health()).health === 'healthy');
  });

  test.each([410, 500])(
    'makes a dead letter of an event that is answered %i, which can be replayed',
    async (status) => {
      const scene = await newStandingAgent(room, 4);
      const cursor = await fill(scene, 4);
      const isPoison = ({ body, text }) => body.data.meeting === scene.meetings[3].id && text === '1';
      const hook = room.receiver.hook((delivery) => (isPoison(delivery as any) ? status : 200));
      const { id } = await scene.inbox.subscribe(hook.url, { cursor });
      await until(async () => (await scene.health()).health === 'dead_letters');
      expect(hook.taken).toHaveLength(15);
      expect(hook.attempts.length - 15).toBe(status === 410 ? 1 : 5);
      const { attempts, deadLetters } = await scene.api('GET', `/subscriptions/${id}/attempts`);
      expect(attempts).toContainEqual(expect.objectContaining({ seq: deadLetters[0], status }));

      hook.respond = () => 200;
      expect(await scene.api('POST', `/subscriptions/${id}/replay`, {})).toEqual({ replayed: deadLetters });
      expect(isPoison((await hook.takes(16))[15] as any)).toBe(true);
      const { managerKey } = await room.earshot.newUser();
      const path = `/api/keys/${scene.agent.keyId}/subscriptions`;
      expect((await room.earshot.request('GET', path, undefined, managerKey)).status).toBe(404);
    },
  );
});

describe('an inbox', () => {
  test('drops what a meeting forwards for the second time', async () => {
    const scene = await newStandingAgent(room, 1);
    const [meeting] = scene.meetings;
    const cursor = await fill(scene, 3);
    const progress = keys.inStream(meeting.id, 'progress');
    await room.earshot.restart();
    // As after a crash between the append and the saving of the lane's cursor.
    const [lane] = await room.earshot.withRedis((redis) => redis.hkeys(progress));
    await room.earshot.editStored(progress, lane, (stored) => Object.assign(stored, { cursor: 0, watermark: 0 }));
    await meeting.say('last');
    const texts = async () => (await scene.inbox.poll(cursor)).events.map(({ data }) => data.message.text);
    await until(async () => (await texts()).includes('last'));
    expect(await texts()).toEqual(['0', '1', '2', 'last']);
  });

  test('copies no text, and is trimmed except for what is owed or a dead letter', async () => {
    const scene = await newStandingAgent(room, 1);
    const { agent, inbox, meetings } = scene;
    const log = keys.inStream(inboxIdOf(agent.keyId), 'log');
    const length = () => room.earshot.withRedis((redis) => redis.llen(log));
    const down = room.receiver.hook(() => 503);
    const picky = room.receiver.hook(({ text }) => (text === 'a secret word' ? 410 : 200));
    const { cursor } = await inbox.subscribe(down.url);
    const { id } = await inbox.subscribe(picky.url, { only: 'mentions' });
    await inbox.subscribe(room.receiver.hook().url, { name: 'meeting.unread' });
    await meetings[0].say('a secret word');
    await until(() => picky.attempts.length === 1);
    expect(await room.earshot.withRedis((redis) => redis.lindex(log, -1))).not.toContain('secret');

    const bob = await meetings[0].seat('Bob');
    await inParallel(39, 4, (index) => agent.join(meetings[0].link, `Ann ${index}`));
    await inParallel(270, 4, (index) => bob.send(`${index}`));
    await until(async () => (await length()) > LIMITS.pointersKept + 1500);
    expect(await inbox.poll(cursor)).toMatchObject({ truncated: false });

    await inbox.unsubscribe(down.url);
    await until(async () => (await bob.send('more')) && (await length()) < LIMITS.pointersKept + 1000);
    expect(await inbox.poll(cursor)).toMatchObject({ truncated: true, hasMore: true });
    picky.respond = () => 200;
    await scene.api('POST', `/subscriptions/${id}/replay`, {});
    await picky.hears('a secret word');
  }, 60_000);
});

test('an inbox that is owed its limit leaves new messages in their meeting, and takes them once it has room', async () => {
  const { agent, inbox, meetings } = await newStandingAgent(room, 1);
  const log = keys.inStream(inboxIdOf(agent.keyId), 'log');
  const down = room.receiver.hook(() => 503);
  await inbox.subscribe(down.url);
  await meetings[0].say('owed');
  await until(() => down.attempts.length > 0);
  await room.earshot.withRedis(async (redis) => {
    const at = Date.now();
    const filler = (seq: number) => `{"type":"nudge","seq":${seq},"id":"filler","at":${at},"counts":{}}`;
    for (let from = 2; from <= LIMITS.pointersOwed; from += 10_000)
      await redis.rpush(log, ...range(10_000).map((index) => filler(from + index)));
  });
  const { cursor } = await inbox.poll(null);
  const witness = room.receiver.hook();
  await meetings[0].own.subscribe(witness.url);
  await meetings[0].say('held back');
  await witness.hears('held back');
  expect((await inbox.poll(cursor)).events).toEqual([]);

  await inbox.unsubscribe(down.url);
  const event = await until(async () => (await inbox.poll(cursor)).events[0]);
  expect(event.data.message.text).toBe('held back');
});
