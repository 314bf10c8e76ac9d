import assert from 'node:assert/strict';
import { type Seat, TASKS } from '../../../test/support/agent.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, startBaseline, startEarshot } from '../contenders.ts';
import { textOf } from '../listeners.ts';
import { alternate, cpuPer, median, printTable, repeat, times } from '../measure.ts';

const SEATS = 200;
const REQUESTS = 5000;
const IN_FLIGHT = 32;

/** Readies a seat, and returns the request to repeat. */
type Prepare = (seat: Seat, callback: string) => Promise<() => Promise<unknown>>;

const WORK: [name: string, goal: string, prepare: Prepare][] = [
  [
    '`tasks/get`',
    '2x',
    async (seat) => {
      const tasked = seat.as({ extensions: [TASKS] });
      const { taskId } = await tasked.wait(seat.joined.after);
      return async () => assert.equal((await tasked.agent.rpc('tasks/get', { taskId })).status, 'working');
    },
  ],
  [
    'an empty `events/poll`',
    '2x',
    async (seat) => async () => assert.deepEqual((await seat.poll(seat.joined.cursor)).events, []),
  ],
  ['`meeting_send`', '1.5x', async (seat) => () => seat.send(textOf(400))],
  [
    'a subscription refresh',
    '1.5x',
    async (seat, callback) => {
      await seat.subscribe(callback);
      return () => seat.subscribe(callback);
    },
  ],
];

export async function requests(bench: Bench): Promise<void> {
  const contenders = [await startEarshot(bench), await startBaseline(bench, 'e')];
  const [callback] = bench.listeners.urls(1);
  const rows = [];
  for (const [name, goal, prepare] of WORK) {
    const sides = await repeat(contenders.length, async (index) => {
      const { pids, newRoom } = contenders[index]!;
      const calls = await repeat(SEATS, async () => prepare(await (await newRoom()).seat(), callback!));
      return { pids, calls };
    });
    const [ours, theirs] = (
      await alternate(bench.rounds, sides, ({ pids, calls }) =>
        cpuPer(pids, REQUESTS, () => inParallel(REQUESTS, IN_FLIGHT, (index) => calls[index % SEATS]!())),
      )
    ).map(median);
    rows.push([name, ours!, theirs!, times(theirs! / ours!), goal]);
  }
  printTable('MCP requests', ['Request', 'Earshot, CPU µs', '(e), CPU µs', "Earshot's lead", 'Goal'], rows);
}
