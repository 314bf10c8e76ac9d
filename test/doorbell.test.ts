import { describe, expect, test } from 'vitest';
import { newBell, nextRingAt, recordRing } from '../src/meetings/listening/ringing.ts';
import { keys } from '../src/redis/keys.ts';
import { CHATGPT } from './support/agent.ts';
import { verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50' });
const MINUTE = 60_000;

async function scene(options: object = CHATGPT) {
  const meeting = await room.earshot.newMeeting();
  const [ann, bo] = [await meeting.seat('Ann', options), await meeting.seat('Bo')];
  const hook = room.receiver.hook();
  const subscribe = (more = {}) => ann.subscribe(hook.url, { name: 'meeting.unread', ...more });
  return { meeting, ann, bo, hook, subscribe };
}

describe('meeting.unread', () => {
  test('rings on subscribing with some unread, once, with no text and no cursor', async () => {
    const { meeting, ann, bo, hook, subscribe } = await scene();
    await bo.send('private words');
    await ann.send('my own');
    await meeting.say('more private words');
    expect(await subscribe()).toMatchObject({ cursor: null, truncated: false });
    const [ring] = await hook.takes(1);
    expect(verifies(ring)).toBe(true);
    expect(ring.body).toEqual({
      eventId: ring.headers['webhook-id'],
      name: 'meeting.unread',
      timestamp: expect.any(String),
      data: { meeting: meeting.id, seat: ann.id, unread: 2, from: ['Bo', 'manager'] },
      cursor: null,
    });
    expect(ann.joined.next).toContain('meeting.unread');

    // Not for more of what is still unread, but again for the first message after a read.
    await bo.send('still unread');
    const rungAt = Date.now();
    await until(() => Date.now() > rungAt + 1500);
    await ann.read();
    await bo.send('fresh');
    const [, second] = await hook.takes(2);
    expect(second.body.data).toMatchObject({ unread: 1, from: ['Bo'] });
    expect(second.body.eventId).not.toBe(ring.body.eventId);
  });

  test('rings for a message that slipped in behind a read', async () => {
    const { ann, bo, hook, subscribe } = await scene();
    await subscribe();
    await bo.send('one');
    await hook.takes(1);
    await bo.send('two');
    await ann.wait(3);
    expect((await hook.takes(2))[1].body.data.unread).toBe(1);
  });

  test('under mentions counts only those', async () => {
    const { bo, hook, subscribe } = await scene();
    await subscribe({ only: 'mentions' });
    await bo.send('chatter');
    await bo.send('@Ann you');
    expect((await hook.takes(1))[0].body.data.unread).toBe(1);
  });

  test('is retried as the same event, and reminds as a new one, across a restart', async () => {
    const { meeting, bo, hook, subscribe } = await scene();
    hook.respond = () => (hook.attempts.length === 1 ? 500 : 200);
    await subscribe();
    await bo.send('one');
    const [ring] = await hook.takes(1);
    expect(hook.attempts[0].body.eventId).toBe(ring.body.eventId);

    const progress = keys.inStream(meeting.id, 'progress');
    const stored = () => room.earshot.withRedis((redis) => redis.hgetall(progress));
    await until(async () => JSON.parse(Object.values(await stored())[0]).feed.count === 1);
    const delayed = await room.earshot.withRedis((redis) =>
      redis.zrange(`${keys.jobsPrefix}:deliveries:delayed`, '0', '-1'),
    );
    const [lane] = Object.keys(await stored());
    expect(delayed.filter((job) => job.startsWith(lane))).toHaveLength(1);

    await room.earshot.editStored(progress, lane, ({ feed: bell }) => {
      bell.recent[0] -= 2 * MINUTE;
    });
    await room.earshot.restart();
    await meeting.seat('Anyone');
    const [, reminder] = await hook.takes(2);
    expect(reminder.body.data.unread).toBe(1);
    expect(reminder.body.eventId).not.toBe(ring.body.eventId);
  });

  test('rings for the closing message before it is terminated', async () => {
    const { meeting, hook, subscribe } = await scene({});
    await subscribe();
    await meeting.api('POST', '/close');
    expect((await hook.takes(2)).map(({ body }) => body.type ?? body.data.from)).toEqual([['room'], 'terminated']);
  });
});

describe("the doorbell's schedule", () => {
  test('reminds after 2, 5 and 15 minutes, and then only for a newer message', () => {
    const bell = newBell();
    let now = nextRingAt(bell, { count: 1, newer: 1 }, false, 0);
    expect(now).toBe(1000);
    const gaps: number[] = [];
    while (now !== Infinity) {
      recordRing(bell, 1, now);
      const next = nextRingAt(bell, { count: 1, newer: 0 }, false, now);
      gaps.push((next - now) / MINUTE);
      now = next;
    }
    expect(gaps).toEqual([2, 5, 15, Infinity]);
    expect(nextRingAt(bell, { count: 2, newer: 1 }, false, 60 * MINUTE)).toBe(60 * MINUTE + 1000);
  });

  test('slows down past 25 rings in an hour, and never drops one', () => {
    const bell = newBell();
    let now = 0;
    const rings = range(200).map((head) => {
      now = nextRingAt(bell, { count: 1, newer: 1 }, false, now);
      recordRing(bell, head, now);
      return now;
    });
    expect(rings[24]).toBe(25_000);
    expect(Math.max(...rings.map((at, index) => at - (rings[index - 1] ?? 0)))).toBe(12 * MINUTE);
    expect(
      Math.max(...rings.map((at) => rings.filter((other) => other >= at && other < at + 60 * MINUTE).length)),
    ).toBeLessThanOrEqual(30);
  });
});
