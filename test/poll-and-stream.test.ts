import { describe, expect, test } from 'vitest';
import { CHATGPT, positionOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { newScene } from './support/subscriber.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom();
const textsIn = (events) => events.map(({ data }) => data.message.text);

const scene = newScene.bind(undefined, room);

describe('events/poll', () => {
  test('starts from now, then pages by maxEvents', async () => {
    const { meeting, ann } = await scene();
    await meeting.say('old');
    const start = await ann.poll(null);
    expect(start).toMatchObject({
      resultType: 'complete',
      events: [],
      truncated: false,
      hasMore: false,
      nextPollMs: 2000,
    });
    expect((await meeting.api('GET')).seats[0].listeningBy).toEqual(['poll']);
    for (const text of ['a', 'b', 'c']) await meeting.say(text);
    await ann.send('my own');
    const first = await ann.poll(start.cursor, { maxEvents: 2 });
    const second = await ann.poll(first.cursor);
    expect([textsIn(first.events), first.hasMore, textsIn(second.events), second.hasMore]).toEqual([
      ['a', 'b'],
      true,
      ['c'],
      false,
    ]);
    expect(first.events[0]).not.toHaveProperty('cursor');
    expect(await ann.poll(second.cursor)).toMatchObject({ events: [], cursor: second.cursor });
    expect(await ann.poll(start.cursor, { maxAgeMs: 0 })).toMatchObject({
      events: [],
      cursor: second.cursor,
      truncated: true,
    });
  });

  test("refuses a wrong cursor and another's seat", async () => {
    const { meeting, ann } = await scene();
    const other = await scene();
    for (const pull of [(params) => ann.poll(null, params), (params) => ann.stream(params)]) {
      await expect(pull({ name: 'nothing' })).rejects.toMatchObject({ code: -32023 });
      await expect(pull({ arguments: { seat: other.ann.id } })).rejects.toMatchObject({ code: -32024 });
      for (const cursor of ['', 'x', other.ann.joined.cursor, `${meeting.id}-x`])
        await expect(pull({ cursor })).rejects.toMatchObject({ code: -32602 });
    }
  });

  test('gives the backlog of a closed meeting, and then Forbidden', async () => {
    const { meeting, ann } = await scene();
    await meeting.api('POST', '/close');
    const { events, cursor } = await ann.poll(ann.joined.cursor);
    expect(events).toMatchObject([{ data: { message: { kind: 'closed' } } }]);
    await expect(ann.poll(cursor)).rejects.toMatchObject({ code: -32024 });
  });
});

describe('events/stream', () => {
  test('confirms, replays, follows, and beats with a cursor that passes what is not for it', async () => {
    const { meeting, ann } = await scene();
    await meeting.say('old');
    const stream = await ann.stream({ cursor: ann.joined.cursor, heartbeatMs: 1 });
    await meeting.say('new');
    await ann.send('my own');
    await until(() => positionOf(stream.of('heartbeat').at(-1).cursor) === 4);
    expect(stream.frames[0]).toMatchObject({
      method: 'notifications/events/active',
      params: { cursor: ann.joined.cursor, truncated: false, heartbeatMs: 250 },
    });
    expect(textsIn(stream.of('event'))).toEqual(['old', 'new']);
    for (const { params } of stream.frames)
      expect(params._meta).toEqual({ 'io.modelcontextprotocol/subscriptionId': 1 });

    expect((await meeting.api('GET')).seats[0].listeningBy).toEqual(['stream']);
    stream.close();
    await room.earshot.holding('stream', 0);
    expect((await meeting.api('GET')).seats[0].listening).toBe(false);
  });

  test.each([
    ['left', ({ ann }) => ann.leave(), 0],
    ['removed', ({ meeting, ann }) => meeting.api('POST', `/seats/${ann.id}/remove`), 0],
    ['revoked', ({ ann }) => room.earshot.api('DELETE', `/api/keys/${ann.keyId}`), 0],
    [
      'took up',
      async ({ meeting, ann }) => (await room.earshot.newAgent()).join(meeting.link, 'Ann', { seat: ann.id }),
      0,
    ],
    ['deleted', ({ meeting }) => meeting.api('DELETE'), 0],
    ['closed', ({ meeting }) => meeting.api('POST', '/close'), 1],
  ])('ends with a terminated that says "%s"', async (reason, end, events) => {
    const ending = await scene();
    const [stream, draft] = [await ending.ann.stream(), await ending.ann.as(CHATGPT).stream()];
    await end(ending);
    await Promise.all([stream.ended, draft.ended]);
    expect(stream.of('event')).toHaveLength(events);
    expect(stream.of('terminated')).toMatchObject([
      { error: { code: -32024, data: { reason: expect.stringContaining(reason) } } },
    ]);
    expect(stream.frames.at(-1)).toMatchObject({
      id: 1,
      result: { resultType: 'complete', _meta: { 'io.modelcontextprotocol/subscriptionId': 1 } },
    });
    expect(draft.of('terminated')).toEqual([]);
  });

  test('ends with its result and no terminated when Earshot stops', async () => {
    const stream = await (await scene()).ann.stream();
    await room.earshot.restart();
    await stream.ended;
    expect(stream.frames.map(({ method }) => method)).toEqual(['notifications/events/active', undefined]);
  });

  test('reads the log only as its reader drains, and loses nothing', async () => {
    const { meeting, ann } = await scene();
    const stream = await ann.stream();
    stream.body.pause();
    await room.earshot.withRedis(async (redis) => {
      await redis.config('RESETSTAT');
      await inParallel(1500, 1, () => meeting.say('x'.repeat(32_000)));
      // What the sockets between can buffer is a fraction of these 48 MB.
      const [, reads] = /lrange:calls=(\d+)/.exec(await redis.info('commandstats'))!;
      expect(Number(reads)).toBeLessThan(500);
    });
    stream.body.resume();
    await until(() => stream.of('event').length === 1500);
    expect(stream.of('event').map(({ data }) => data.message.seq - 2)).toEqual(range(1500));
    stream.close();
  });
});

test('an event and its cursor are the same in all three modes', async () => {
  const { meeting, ann } = await scene();
  const hook = room.receiver.hook();
  await ann.subscribe(hook.url);
  await meeting.say('one');
  await meeting.say('two');
  const [one, two] = (await hook.takes(2)).map(({ body }) => body);

  const stream = await ann.stream({ cursor: one.cursor });
  const { _meta, ...streamed } = await until(() => stream.of('event')[0]);
  stream.close();
  const polled = await ann.poll(one.cursor);
  expect(streamed).toEqual(two);
  expect({ ...polled.events[0], cursor: polled.cursor }).toEqual(two);
});
