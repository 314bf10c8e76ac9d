import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wakes } from '../src/meetings/messages/wake-rules.ts';
import { keys } from '../src/redis/keys.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const NAMES = ['Ann', 'Bo', 'Cy'];
const MESSAGE_RULES = ['all', 'relevant', 'mentions'];

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      speaker: fc.nat(NAMES.length),
      to: fc.subarray([...NAMES, 'manager', 'all']),
      quiet: fc.boolean(),
    }),
  },
  { weight: 1, arbitrary: fc.constantFrom('a visit', 'a knock', 'a pause') },
);

async function play(steps) {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const seats = await Promise.all(NAMES.map((name) => meeting.seat(name)));
  for (const step of steps) {
    if (step === 'a pause') {
      for (const action of ['pause', 'resume']) await meeting.api('POST', `/${action}`);
    } else if (typeof step === 'string') {
      await meeting.api('PATCH', '', { private: step === 'a knock' });
      await (await seats[0].agent.join(meeting.link, 'Visitor')).leave();
    } else {
      const { speaker, ...more } = step;
      await (seats[speaker]?.send('text', more) ?? meeting.say('text', more));
    }
  }
  return { meeting, seats };
}

// Lua counts a subscription's backlog from the stored tags. A poll picks its events by TypeScript's `wakes`.
test('Lua counts exactly the entries that TypeScript lets through, under every rule and from any position', async () => {
  const agree = async (steps, start) => {
    const { meeting, seats } = await play(steps);
    const log = await room.earshot.withRedis((redis) => redis.lrange(keys.inStream(meeting.id, 'log'), 0, -1));
    const position = start % log.length;
    const entries = log.slice(position).map((json) => JSON.parse(json));
    const cursor = `${meeting.id}-${position}`;
    const hook = room.receiver.hook(() => 429);
    const expected = {};
    for (const seat of seats) {
      for (const rule of [...MESSAGE_RULES, 'participants'] as any[]) {
        const event = rule === 'participants' ? { name: 'meeting.participant' } : { only: rule };
        const count = entries.filter((entry) => wakes(entry, seat.id, rule)).length;
        expect((await seat.poll(cursor, event)).events).toHaveLength(count);
        expected[(await seat.subscribe(hook.url, { ...event, cursor })).id] = count;
      }
    }
    const { subscriptions } = await meeting.api('GET', '/subscriptions');
    expect(Object.fromEntries(subscriptions.map(({ id, backlog }) => [id, backlog]))).toEqual(expected);
    await meeting.api('DELETE');
  };
  const steps = fc.array(step, { minLength: 10, maxLength: 25 });
  await fc.assert(fc.asyncProperty(steps, fc.constantFrom(...range(12)), agree), { seed: 4747, numRuns: 8 });
});
