import { afterAll, beforeAll, expect, test } from 'vitest';
import { check } from '../scripts/chaos/checker.ts';
import type { History, Subscriber } from '../scripts/chaos/history.ts';
import { copyBuild, MUTANTS, type Mutant } from '../scripts/chaos/mutants.ts';
import { runChaos } from '../scripts/chaos/run.ts';
import { newFolder, removeFolder } from './support/processes.ts';

let history: History;
const folder = newFolder();

beforeAll(async () => {
  history = await runChaos({ seed: 'short', faults: 4, deliveries: 0, meetings: 8 });
}, 300_000);
afterAll(() => removeFolder(folder));

test('a short chaos run keeps every promise', () => {
  const { violations, deliveries } = check(history);
  // The 15 s are left to `npm run chaos`, which does not share its machine with other tests.
  expect(violations.filter(({ rule }) => rule !== 'late')).toEqual([]);
  expect(deliveries).toBe(history.accepted.flat().length * 5);
  expect(deliveries).toBeGreaterThan(100);
});

const lastOf = ({ arrivals }: Subscriber) => arrivals.at(-1)!;
const muchLater = Date.now() + 3_600_000;

test.each<[string, string, (subscriber: Subscriber) => unknown]>([
  [
    'an event that never came',
    'lost',
    (one) => Object.assign(one, { arrivals: one.arrivals.filter(({ seq }) => seq !== lastOf(one).seq) }),
  ],
  ['an event that was never accepted', 'forged', (one) => Object.assign(lastOf(one), { text: 'other' })],
  ['events out of order', 'order', ({ arrivals }) => arrivals.reverse()],
  ['a cursor ahead of its event', 'cursor', ({ arrivals }) => Object.assign(arrivals[0], { cursor: 1e6 })],
  [
    'a stored cursor ahead of the events',
    'cursor',
    ({ saves }) => saves.unshift({ at: 0, cursor: saves.at(-1)!.cursor, owed: [] }),
  ],
  ['a repeat under a new id', 'repeat', (one) => one.arrivals.push({ ...lastOf(one), webhookId: 'other' })],
  [
    'a second sender',
    'two-senders',
    ({ arrivals }) => arrivals.push(...arrivals.map((old) => ({ ...old, at: muchLater }))),
  ],
  ['a long wait', 'late', ({ arrivals }) => arrivals.map((arrival) => Object.assign(arrival, { at: muchLater }))],
])('the checker notices %s', (_, rule, tamper) => {
  const tampered = structuredClone({ ...history, subscribers: [{ ...history.subscribers[0], mood: undefined }] });
  tamper(tampered.subscribers[0]);
  expect(check(tampered).violations.map((violation) => violation.rule)).toContain(rule);
});

test('the checker notices a repeat that no fault explains', () => {
  const [subscriber] = history.subscribers;
  const arrival = { ...subscriber.arrivals[0], signedAt: subscriber.arrivals[0].at };
  const { violations } = check({
    ...history,
    rounds: [],
    subscribers: [{ ...subscriber, arrivals: [arrival, arrival] }],
  });
  expect(violations.map(({ rule }) => rule)).toContain('repeat');
});

test.each(Object.keys(MUTANTS) as Mutant[])('the %s can still be taken out of a copy of the build', (mutant) => {
  expect(() => copyBuild(`${folder}/${mutant}`, mutant)).not.toThrow();
});
