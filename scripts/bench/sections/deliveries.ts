import { setTimeout as sleep } from 'node:timers/promises';
import { type Bench, type Contender, startBaseline, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import type { Listeners } from '../listeners.ts';
import { alternate, cpuPer, median, percentile, printTable, repeat, times } from '../measure.ts';

const SHAPES = [
  { meetings: 1000, each: 4, goals: ['', '20x', '2x', '3x', ''] },
  { meetings: 10, each: 50, goals: ['', '', '3x', '4x', '0.9x'] },
];
const DELIVERIES = 24_000;
/** Enough for the baseline that shakes hands for each one. */
const FEW_DELIVERIES = 1000;

export async function deliveries(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  for (const { meetings, each, goals } of SHAPES) {
    const contenders: Contender[] = [await startEarshot(bench)];
    for (const letter of ['a', 'b', 'c', 'd'] as const) contenders.push(await startBaseline(bench, letter));
    const sides = await repeat(contenders.length, async (index) => {
      const { name, pids, newRoom } = contenders[index]!;
      const rooms = await subscribedRooms(newRoom, meetings, listeners.urls(each));
      return { pids, rooms, count: name.startsWith('(a)') ? FEW_DELIVERIES : DELIVERIES };
    });
    const costs = (
      await alternate(rounds, sides, ({ pids, rooms, count }) =>
        cpuPer(pids, count, () => talk(listeners, rooms, each, count / each)),
      )
    ).map(median);
    printTable(
      `Deliveries: ${meetings.toLocaleString('en-US')} meetings of ${each} listeners`,
      ['Server', 'CPU µs each', 'Per CPU-second', "Earshot's lead", 'Goal'],
      costs.map((cost, index) => [
        contenders[index]!.name,
        cost,
        1e6 / cost,
        index === 0 ? '' : times(cost / costs[0]!),
        goals[index]!,
      ]),
    );
    await Promise.all(bench.running.splice(0).map((contender) => contender.stop()));
  }
}

const QUIET_MS = 5;

/** Send-to-receiver times of messages that are said one at a time. */
export async function lightTalk(
  listeners: Listeners,
  say: (text: string) => Promise<unknown>,
  each: number,
  count: number,
) {
  return (await repeat(count, () => sleep(QUIET_MS).then(() => listeners.hear(say, each)))).flat();
}

export async function latency(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const each = 4;
  const contenders = [await startEarshot(bench), await startBaseline(bench, 'c')];
  const rooms = await repeat(contenders.length, async (index) => {
    const warm = await subscribedRooms(contenders[index]!.newRoom, 1, listeners.urls(each));
    await talk(listeners, warm, each, 2000);
    return warm[0]!;
  });
  const samples = await alternate(rounds, rooms, ({ say }) => lightTalk(listeners, say, each, 400));
  printTable(
    `Send to receiver, one message at a time to ${each} listeners`,
    ['Percentile', 'Earshot, ms', '(c), ms', 'Share of (c)', 'Goal'],
    [50, 99].map((rank) => {
      const [ours, theirs] = samples.map((side) => median(side.map((round) => percentile(round, rank / 100))));
      return [`${rank}th`, ours!, theirs!, times(ours! / theirs!), '0.5x'];
    }),
  );
}
