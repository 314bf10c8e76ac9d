import { expect, test } from 'vitest';
import { Dice } from '../scripts/chaos/dice.ts';
import type { Seat } from './support/agent.ts';
import { newFleet } from './support/new-fleet.ts';
import { inParallel, range, until } from './support/until.ts';
import { assign, work } from './support/work.ts';

const SEED = process.env.SEED ?? 'assignments';
const [WORKERS, KILLS, STEPS_PER_KILL] = [6, 3, 250];
const ACTIONS = [
  'claim',
  'claim',
  'claim',
  'claim',
  'checkpoint',
  'checkpoint',
  'ask',
  'release',
  'release',
  'complete',
  'fail',
];
const ENDINGS = { 'is completed': 'completed', 'has failed': 'failed', 'is cancelled': 'cancelled' };

/** Replays the log, which has every change, and throws at the first that the state before it does not allow. */
function replay(messages) {
  const states = new Map<number, { owner?: string; ending?: string }>();
  for (const { assignment, from, role, text, seq } of messages.filter((message) => message.assignment)) {
    const state = states.get(assignment) ?? {};
    states.set(assignment, state);
    const news = text.slice(`Assignment ${assignment} `.length);
    const where = `#${seq} ${from}: ${text}`;
    expect(state.ending, where).toBeUndefined();
    if (news.startsWith('is claimed')) {
      expect(state.owner, where).toBeUndefined();
      state.owner = from;
    } else if (role === 'agent' && from !== 'Asker') {
      expect(from, where).toBe(state.owner);
    }
    if (news.startsWith('is open')) state.owner = undefined;
    state.ending = Object.entries(ENDINGS).find(([words]) => news.startsWith(words))?.[1];
  }
  return states;
}

test('under claims, releases, removals, cancels and kill -9, no assignment has two owners or two endings', async () => {
  const fleet = await newFleet({ tls: false });
  const [steady, killed] = [await fleet.add('api'), await fleet.add('all')];
  const meeting = await steady.newMeeting({ budget: null });
  const asker = await meeting.seat('Asker');
  const root = new Dice(SEED);
  const tasks: string[] = [];
  /** The text of each step that was acknowledged, and of each that was refused. */
  const [taken, refused] = [new Set<string>(), new Set<string>()];
  /** An owner's claim of its own assignment is acknowledged, and adds no message. */
  const claims = new Set<string>();
  let [steps, running] = [0, true];

  /** Repeats a call whose answer was lost, under the same key. Returns nothing if it is refused. */
  async function attempt(dice: Dice, seat: Seat, label: string, call: (seat: Seat) => Promise<any>) {
    steps++;
    for (let url = dice.pick([steady.url, killed.url]), lost = false; ; url = steady.url, lost = true) {
      try {
        const result = await call(seat.as({}, url));
        taken.add(label);
        return result;
      } catch (error: any) {
        if (/^(ECONN|EPIPE|UND_ERR|unavailable)/.test(error.code)) continue;
        expect(['conflict', 'not_seated'], error.message).toContain(error.code);
        // A seat that was removed after its lost answer is not told what became of it.
        if (!lost || error.code === 'conflict') refused.add(label);
        return undefined;
      }
    }
  }
  const recent = (dice: Dice) => Math.max(1, tasks.length - dice.between(0, 3));
  async function addAssignment(dice: Dice) {
    const label = `assign-${tasks.length}`;
    const more = { text: label, idempotencyKey: label, maxMinutes: dice.pick([0.0005, 120]) };
    tasks.push((await attempt(dice, asker, label, (seat) => assign(seat, 'Job', more))).taskId);
  }
  await addAssignment(root.for('first'));

  const seats = await inParallel(WORKERS, 1, (index) => meeting.seat(`Worker ${index}`));
  async function runWorker(index: number) {
    const dice = root.for(`worker ${index}`);
    for (let step = 0; running; step++) {
      const [label, number, action] = [`step-${index}-${step}`, recent(dice), dice.pick(ACTIONS)];
      if (action === 'claim') claims.add(label);
      await attempt(dice, seats[index], label, (seat) => work(seat, number, action, label, { idempotencyKey: label }));
    }
  }
  async function runManager() {
    const dice = root.for('manager');
    for (let step = 0; running; step++) {
      const [move, number, index] = [dice.between(0, 9), recent(dice), dice.between(0, WORKERS - 1)];
      const manage = (path: string, body = {}) => steady.request('POST', `/api/meetings/${meeting.id}${path}`, body);
      if (move < 2) await addAssignment(dice);
      else if (move < 6) await manage(`/assignments/${number}/answer`, { text: 'Go on.' });
      else if (move === 6) await manage(`/assignments/${number}/${dice.pick(['release', 'cancel'])}`);
      else if (move === 7) await asker.agent.tool('task_cancel', { taskId: tasks[Math.max(0, tasks.length - 5)] });
      else {
        await (move === 8 ? manage(`/seats/${seats[index].id}/remove`) : seats[index].leave());
        seats[index] = await meeting.seat(`Worker ${index} ${step}`);
      }
    }
  }
  async function runKills() {
    const dice = root.for('kills');
    for (const _ of range(KILLS)) {
      const killAt = steps + dice.between(STEPS_PER_KILL / 2, STEPS_PER_KILL);
      await until(() => steps >= killAt);
      await killed.child.stop('SIGKILL');
      await killed.restart();
    }
  }
  const stop = () => {
    running = false;
  };
  await Promise.all([runKills(), runManager(), ...range(WORKERS).map(runWorker)].map((part) => part.finally(stop)));

  const exported = async () => {
    const { text } = await steady.request('GET', `/api/meetings/${meeting.id}/export?format=jsonl&overview=true`);
    const lines = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    return { stored: lines.filter(({ type }) => type === 'assignment'), messages: lines.filter(({ type }) => !type) };
  };
  const { stored, messages } = await exported();
  const states = replay(messages);
  expect(
    stored.map(({ owner, status }) => [owner ?? undefined, Object.values(ENDINGS).find((ending) => ending === status)]),
  ).toEqual([...states.values()].map(({ owner, ending }) => [owner, ending]));
  expect(stored).toHaveLength(tasks.length);

  const labels = messages.flatMap(({ text }) => /\n\n((?:step|assign)-[\d-]+)$/.exec(text)?.[1] ?? []);
  expect(new Set(labels).size).toBe(labels.length);
  expect(labels.filter((label) => refused.has(label))).toEqual([]);
  expect([...taken].filter((label) => !claims.has(label) && !labels.includes(label))).toEqual([]);
  for (const words of ['is completed', 'has failed', 'is cancelled', 'released it', 'was removed', 'its ceiling'])
    expect(
      messages.some(({ text }) => text.includes(words)),
      words,
    ).toBe(true);

  await meeting.api('POST', '/close');
  expect([...replay((await exported()).messages).values()].filter(({ ending }) => !ending)).toEqual([]);
}, 120_000);
