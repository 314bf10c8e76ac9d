import { describe, expect, test } from 'vitest';
import { verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { newSubscription } from './support/subscriber.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,100,200,400' });
const subscribed = (respond?, options = {}) => newSubscription(room, respond, options);

describe('a healthy endpoint', () => {
  test('gets a message as a signed POST with the specified headers and body', async () => {
    const { meeting, seat, hook, grant } = await subscribed();
    const { seq } = await meeting.say('Hello, @Listener');
    const [delivery] = await hook.takes(1);

    expect(verifies(delivery)).toBe(true);
    expect(delivery.headers).toMatchObject({ 'content-type': 'application/json', 'x-mcp-subscription-id': grant.id });
    expect(delivery.headers['webhook-id']).toMatch(/^msg_[0-9a-f]{32}$/);
    const [message] = (await meeting.api('GET', '/messages')).messages;
    expect(message).toEqual({
      id: expect.any(String),
      seq,
      at: expect.any(String),
      from: 'manager',
      role: 'manager',
      text: 'Hello, @Listener',
      to: ['Listener'],
    });
    expect(delivery.body).toEqual({
      eventId: message.id,
      name: 'meeting.message',
      timestamp: message.at,
      data: { meeting: meeting.id, seat: seat.id, message, addressedToYou: true },
      cursor: expect.any(String),
    });
  });

  test('gets concurrent talk once, in order, with one request in flight, on a kept connection', async () => {
    let inFlight = 0;
    let most = 0;
    const { meeting, hook } = await subscribed(async () => {
      most = Math.max(most, ++inFlight);
      await new Promise(setImmediate);
      inFlight--;
      return 200;
    });
    const connectionsBefore = room.receiver.connections;
    await inParallel(300, 10, (index) => meeting.say(String(index)));
    await meeting.say('last');
    await hook.hears('last');
    expect(hook.attempts.map(({ body }) => body.data.message.seq)).toEqual(range(301).map((index) => index + 2));
    expect(most).toBe(1);
    expect(room.receiver.connections - connectionsBefore).toBeLessThan(2);
  });

  test("never gets its seat's own messages, and under mentions only what is for it", async () => {
    const { meeting, seat, hook } = await subscribed(undefined, { only: 'mentions' });
    const other = await meeting.seat('Other');
    await seat.send('@all mine');
    await other.send('chatter');
    await other.send('by to', { to: ['listener'] });
    await other.send('@all by all');
    await meeting.say('from the manager');
    await hook.hears('from the manager');
    expect(hook.texts).toEqual(['by to', '@all by all', 'from the manager']);
    expect(hook.taken.map(({ body }) => body.data.addressedToYou)).toEqual([true, true, false]);
  });

  test('gets joins, leaves and removals as meeting.participant', async () => {
    const { meeting, seat, hook } = await subscribed(undefined, { name: 'meeting.participant' });
    await (await meeting.seat('Ann')).leave();
    await meeting.say('not an event of this kind');
    await meeting.api('POST', `/seats/${(await meeting.seat('Bo')).id}/remove`);
    const changes = [
      ['Ann', 'joined'],
      ['Ann', 'left'],
      ['Bo', 'joined'],
      ['Bo', 'removed'],
    ];
    expect((await hook.takes(4)).map(({ body }) => body.data)).toEqual(
      changes.map(([name, change]) => ({ meeting: meeting.id, seat: seat.id, name, change })),
    );
  });

  test('gets the largest and the oddest text exactly, in under 256 KiB', async () => {
    const { meeting, hook } = await subscribed();
    const texts = [`a${'\u0001'.repeat(32 * 1024 - 1)}`, ' "\\ \r\n\u0000 \ud800 😀 </script> '];
    for (const text of texts) await meeting.say(text);
    const taken = await hook.takes(2);
    expect(hook.texts).toEqual(texts);
    expect(taken.every((delivery) => verifies(delivery) && Buffer.byteLength(delivery.raw) < 256 * 1024)).toBe(true);
  });

  test("does not move the seat's read position with a 2xx", async () => {
    const { meeting, hook } = await subscribed();
    await meeting.say('one');
    await hook.takes(1);
    expect((await meeting.api('GET')).seats).toMatchObject([{ unread: 1, listening: true, listeningBy: ['webhook'] }]);
  });
});

test.each([
  [
    'is endless',
    (response) => {
      const flood = () => response.write(Buffer.alloc(65_536), (error) => error || flood());
      flood();
    },
  ],
  ['never ends', (response) => response.write('x')],
])('a 200 whose body %s counts as taken, and its connection is cut', async (_, misbehave) => {
  let cut = false;
  const { meeting, hook } = await subscribed(({ text }, response) => {
    if (text !== 'first') return 200;
    response.on('close', () => {
      cut = true;
    });
    misbehave(response);
    return undefined;
  });
  await meeting.say('first');
  await meeting.say('second');
  await hook.hears('second');
  expect(hook.attempts).toHaveLength(2);
  await until(() => cut);
});
