import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TAGS, WAKE_RULES, type WakeRule, wakes } from '../src/meetings/messages/wake-rules.ts';
import { keys } from '../src/redis/keys.ts';
import type { Meeting } from './support/earshot.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const NAMES = ['Ann', 'Bo', 'Cy'];
const MESSAGE_RULES = ['all', 'relevant', 'mentions'];
const SPEAKERS = [...NAMES, 'manager', 'a source'];

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      speaker: fc.constantFrom(...SPEAKERS),
      to: fc.subarray([...NAMES, 'manager', 'all']),
      quiet: fc.boolean(),
    }),
  },
  { weight: 1, arbitrary: fc.constantFrom('a visit', 'a knock', 'a pause') },
);

/** A source's addressees are fixed when it is made. */
async function postFromSource(meeting: Meeting, text: string, { to, quiet }) {
  const { id, url } = await meeting.api('POST', '/sources', { name: 'CI', to });
  expect((await call('POST', url, { text, quiet })).status).toBeLessThan(300);
  await meeting.api('DELETE', `/sources/${id}`);
}

/** The seats read after `readAfter` steps, which is where their doorbells then count from. */
async function play(steps, readAfter: number) {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const seats = await Promise.all(NAMES.map((name) => meeting.seat(name)));
  for (const [index, step] of steps.entries()) {
    if (index === readAfter) await Promise.all(seats.map((seat) => seat.read()));
    if (step === 'a pause') {
      for (const action of ['pause', 'resume']) await meeting.api('POST', `/${action}`);
    } else if (typeof step === 'string') {
      await meeting.api('PATCH', '', { private: step === 'a knock' });
      await (await seats[0].agent.join(meeting.link, 'Visitor')).leave();
    } else {
      const { speaker, ...more } = step;
      if (speaker === 'a source') await postFromSource(meeting, 'text', more);
      else if (speaker === 'manager') await meeting.say('text', more);
      else await seats[NAMES.indexOf(speaker)].send('text', more);
    }
  }
  return { meeting, seats };
}

// Lua counts backlogs and what is unread from the stored tags. A poll picks its events by TypeScript's `wakes`.
test('Lua counts exactly the entries that TypeScript lets through, under every rule and from any position', async () => {
  const rulesTried = new Set<WakeRule>();
  const agree = async (steps, start) => {
    const { meeting, seats } = await play(steps, start);
    const stored = await room.earshot.withRedis((redis) => redis.lrange(keys.inStream(meeting.id, 'log'), 0, -1));
    const log = stored.map((json) => JSON.parse(json));
    const countAfter = (after: number, seat: string, rule: WakeRule) => {
      rulesTried.add(rule);
      return log.slice(after).filter((entry) => wakes(entry, seat, rule)).length;
    };
    const position = start % log.length;
    const cursor = `${meeting.id}-${position}`;
    const hook = room.receiver.hook(() => 429);
    const { seats: seated } = await meeting.api('GET');
    const expected = {};
    for (const seat of seats) {
      for (const rule of [...MESSAGE_RULES, 'participants'] as WakeRule[]) {
        const event = rule === 'participants' ? { name: 'meeting.participant' } : { only: rule };
        const count = countAfter(position, seat.id, rule);
        expect((await seat.poll(cursor, event)).events).toHaveLength(count);
        expected[(await seat.subscribe(hook.url, { ...event, cursor })).id] = count;
      }
      const doorbell = await seat.subscribe(hook.url, { name: 'meeting.unread', only: 'all' });
      expected[doorbell.id] = countAfter(seated.find(({ id }) => id === seat.id).read, seat.id, 'notQuiet');
    }
    const { subscriptions } = await meeting.api('GET', '/subscriptions');
    expect(Object.fromEntries(subscriptions.map(({ id, backlog }) => [id, backlog]))).toEqual(expected);
    for (const after of range(log.length)) {
      expect((await meeting.api('POST', '/read', { after })).unread).toBe(countAfter(after, '', 'manager'));
    }
    await meeting.api('DELETE');
  };
  const steps = fc.array(step, { minLength: 10, maxLength: 25 });
  await fc.assert(fc.asyncProperty(steps, fc.constantFrom(...range(12)), agree), { seed: 4747, numRuns: 8 });
  expect([...rulesTried].sort()).toEqual(Object.keys(WAKE_RULES).sort());
});

describe('`awaiting` and `notForManager`', () => {
  test('are the only tags that share a letter', () => {
    const letters = Object.values(TAGS);
    const sharing = Object.entries(TAGS).filter(([, tag]) => letters.indexOf(tag) !== letters.lastIndexOf(tag));
    expect(sharing.map(([name]) => name)).toEqual(['notForManager', 'awaiting']);
  });

  test('are never taken for each other', async () => {
    // The marks of a hash sort before those of the bare letter if it starts with a digit, and otherwise after them.
    const latecomers = ['Dee', 'Eve', 'Flo', 'Gus', 'Hal', 'Ivy'];
    const meeting = await room.earshot.newMeeting({ budget: null });
    const ann = await meeting.seat('Ann');
    for (const name of latecomers) await ann.send(`for @${name}`);
    // Enough that a join shows neither the mentions nor the first of these among the latest messages.
    for (const index of range(25)) await meeting.say(`the manager's ${index}`);
    expect((await meeting.api('GET')).unread).toBe(latecomers.length);
    for (const name of latecomers) {
      const { joined } = await meeting.seat(name);
      expect(joined.mentions.map(({ text }) => text)).toEqual([`for @${name}`]);
    }
  });
});
