import { afterAll, beforeAll, expect, test } from 'vitest';
import { check } from '../scripts/chaos/checker.ts';
import type { History, Subscriber } from '../scripts/chaos/history.ts';
import { copyBuild, MUTANTS, type Mutant } from '../scripts/chaos/mutants.ts';
import { runChaos } from '../scripts/chaos/run.ts';
import { newFolder, removeFolder } from './support/processes.ts';

const FAULTS = ['step the clocks back and kill a worker', 'fill the store', 'kill Redis'];

let history: History;
let doubled: History;
const folder = newFolder();

beforeAll(async () => {
  const plan = { seed: 'short', deliveries: 0 };
  // Both spend most of their time waiting, so they run side by side.
  [history, doubled] = await Promise.all([
    runChaos({ ...plan, only: FAULTS, faults: FAULTS.length, meetings: 8 }),
    runChaos({ ...plan, without: 'acknowledgement', faults: 0, meetings: 3 }),
  ]);
}, 300_000);
afterAll(() => removeFolder(folder));

test('a short chaos run keeps every promise', () => {
  const { violations, deliveries, quietDeliveries } = check(history);
  // The 15 s are left to `npm run chaos`, which does not share its machine with other tests.
  expect(violations.filter(({ rule }) => rule !== 'late')).toEqual([]);
  // Five seats' subscriptions and two inboxes hear each meeting.
  expect(deliveries).toBe(history.accepted.flat().length * 7);
  expect(quietDeliveries).toBeGreaterThan(100);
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
  const tampered = structuredClone({ ...history, subscribers: [history.subscribers[0]] });
  tamper(tampered.subscribers[0]);
  expect(check(tampered).violations.map((violation) => violation.rule)).toContain(rule);
});

const repeatsFlaggedIn = (some: History) => check(some).violations.filter(({ rule }) => rule === 'repeat').length;

test('the checker flags nearly all of that run, faults and all, once every delivery is doubled', () => {
  const subscribers = history.subscribers.map((one) => ({
    ...one,
    arrivals: one.arrivals.flatMap((arrival) => (arrival.answer === 'taken' ? [arrival, { ...arrival }] : [arrival])),
  }));
  expect(repeatsFlaggedIn({ ...history, subscribers })).toBeGreaterThan(0.9 * check(history).deliveries);
});

test('the checker catches a build that sends everything twice', () => {
  const { deliveries } = check(doubled);
  expect(deliveries).toBeGreaterThan(30);
  expect(repeatsFlaggedIn(doubled)).toBeGreaterThan(0.9 * deliveries);
});

// biome-ignore format: a case a line
test.each<[string, [seq: number, at: number][], number]>([
  ['one rewind', [[1, 9000], [2, 9500], [1, 18_000], [2, 18_001]], 0],
  ['a second rewind', [[1, 9000], [2, 9500], [1, 18_000], [2, 18_001], [1, 18_002], [2, 18_003]], 2],
  ['a repeat before the fault', [[1, 9000], [1, 9001]], 1],
  ['a rewind into the quiet before the fault', [[1, 5000], [2, 9500], [1, 18_000], [2, 18_001]], 1],
  ['a repeat of what came in the quiet after it', [[1, 15_000], [1, 15_001]], 1],
])('after a fault that may rewind once, the checker judges %s', (_, takings, flagged) => {
  const [subscriber] = history.subscribers;
  const arrivals = takings.map(([seq, at]) => ({
    ...subscriber.arrivals[0],
    seq,
    at,
    endedAt: at,
    answer: 'taken' as const,
  }));
  const blows = [{ from: 10_000, until: 10_000, rewinds: 1 }];
  expect(repeatsFlaggedIn({ ...history, blows, subscribers: [{ ...subscriber, arrivals }] })).toBe(flagged);
});

test.each(Object.keys(MUTANTS) as Mutant[])('the %s can still be taken out of a copy of the build', (mutant) => {
  expect(() => copyBuild(`${folder}/${mutant}`, mutant)).not.toThrow();
});
