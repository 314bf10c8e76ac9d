import { expect, test } from 'vitest';
import { keys, shardOf } from '../src/redis/keys.ts';
import { TASKS } from './support/agent.ts';
import type { Meeting } from './support/earshot.ts';
import { useRoom } from './support/room.ts';
import { range, until } from './support/until.ts';
import { assign, work } from './support/work.ts';

const room = useRoom();
const WITH_TASKS = { extensions: [TASKS] };

/** Ann has assigned work, and Bob has claimed it. */
async function claimed(more = {}) {
  const meeting = await room.earshot.newMeeting();
  const [ann, bob] = [await meeting.seat('Ann', WITH_TASKS), await meeting.seat('Bob')];
  await assign(ann, 'Job', more);
  await work(bob, 1, 'claim');
  const head = async () => (await meeting.api('GET')).head;
  const needs = async () => (await meeting.api('GET')).needsYou;
  return { meeting, ann, bob, head, needs, detail: () => meeting.api('GET', '/assignments/1') };
}

/** Brings the assignment's timer forward by so much. */
async function letPass({ id }: Meeting, ms: number) {
  await room.earshot.editStored(keys.inMeeting(id, 'assignments'), '1', (stored) => {
    expect(stored.timerAt - ms).toBeLessThanOrEqual(Date.now());
    stored.timerAt -= ms;
  });
  await room.earshot.withRedis((redis) =>
    redis.zadd(keys.inShard(shardOf(id), 'timers'), 'XX', 1, `assignment.${id}.1`),
  );
}

test.each(['mentions', 'relevant', 'all'])(
  "the manager's cancel reaches an asker by its task, and does not also end its wait for %s",
  async (only) => {
    const { meeting, ann, head } = await claimed({ wait: true });
    const { taskId } = await ann.wait(await head(), { only });
    const status = async () => (await ann.agent.tool('task_status', { taskId })).status;
    await meeting.api('POST', '/assignments/1/cancel');
    expect(await status()).toBe('working');
    await meeting.say('Next.');
    expect(await status()).toBe('completed');
  },
);

test("a question that a listening asker leaves unanswered becomes the manager's, and costs the work no time", async () => {
  const { meeting, ann, bob, head, needs, detail } = await claimed();
  await ann.wait(await head());
  await work(bob, 1, 'ask', 'Which port?');
  expect(await needs()).toEqual([]);
  await letPass(meeting, 5 * 60_000);
  await until(async () => (await detail()).needsYou);
  expect(await needs()).toEqual(['question']);

  await work(ann, 1, 'answer', '8443');
  expect(await needs()).toEqual([]);
  await ann.wait(await head());
  await work(bob, 1, 'ask', 'Which host?');
  await work(ann, 1, 'answer', 'This one.');
  expect(Date.parse((await detail()).ceilingAt) - Date.now()).toBeGreaterThan(119 * 60_000);
});

test("the result of a removed asker is the manager's, though its task was polled a moment ago", async () => {
  const { meeting, ann, bob, needs } = await claimed({ wait: true });
  await meeting.api('POST', `/seats/${ann.id}/remove`);
  await work(bob, 1, 'complete', 'Done.');
  expect(await needs()).toEqual(['mention']);
});

test("a result is the manager's when its asker goes without fetching it", async () => {
  const { meeting, ann, bob, needs } = await claimed({ wait: true });
  await work(bob, 1, 'complete', 'Done.');
  await ann.leave();
  await letPass(meeting, 60_000);
  await until(async () => (await needs()).includes('mention'));
});

test("a join repeats an unanswered mention, but neither a result nor the room's notice", async () => {
  const meeting = await room.earshot.newMeeting();
  const [ann, bob] = [await meeting.seat('Ann', { name: 'claude-code' }), await meeting.seat('Bob')];
  await assign(ann, 'Job');
  await bob.send('@Ann is "assignment": a word?');
  await work(bob, 1, 'claim');
  await work(bob, 1, 'complete', 'Done.');
  await bob.leave();
  for (const number of range(21)) await meeting.say(`Filler ${number}`);
  await ann.read((await meeting.api('GET')).head);
  const joined = JSON.stringify(await ann.agent.tool('meeting_join', { seat: ann.id }));
  expect(joined).toContain('a word?');
  expect(joined).not.toMatch(/Done\.|The other agents have left/);
});
