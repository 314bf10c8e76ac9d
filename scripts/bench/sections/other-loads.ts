import { type Bench, startBaseline, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import { alternate, cpuPer, median, printTable, repeat, times } from '../measure.ts';

const LOADS = [
  { name: '32 KiB messages, 100 meetings of 4', meetings: 100, manner: 'quick', chars: 32 * 1024, messages: 600 },
  { name: 'a receiver that takes 300 ms, 1,000 of 4', meetings: 1000, manner: 'slow', chars: 400, messages: 3000 },
] as const;

export async function otherLoads(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const contenders = [await startEarshot(bench), await startBaseline(bench, 'c')];
  const rows = [];
  for (const { name, meetings, manner, chars, messages } of LOADS) {
    const sides = await repeat(contenders.length, async (index) => {
      const { pids, newRoom } = contenders[index]!;
      return { pids, rooms: await subscribedRooms(newRoom, meetings, listeners.urls(4, manner)) };
    });
    const turn = ({ pids, rooms }: (typeof sides)[number]) =>
      cpuPer(pids, 4 * messages, () => talk(listeners, rooms, 4, messages, chars));
    const [ours, theirs] = (await alternate(rounds, sides, turn)).map(median);
    rows.push([name, ours!, theirs!, times(theirs! / ours!)]);
  }
  printTable('Other deliveries', ['Load', 'Earshot, CPU µs each', '(c)', "Earshot's lead"], rows);
}
