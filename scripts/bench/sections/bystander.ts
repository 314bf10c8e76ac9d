import { setTimeout as sleep } from 'node:timers/promises';
import { type Bench, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import { HEAVY_CALLERS } from '../heavy-callers.ts';
import { alternate, median, printTable, timeMs, times } from '../measure.ts';

const MEASURE_MS = 2000;
/** Out of step with the heavy callers, who call every 5 ms. */
const PAUSE_MS = 7;

export async function bystander(bench: Bench): Promise<void> {
  const { listeners } = bench;
  const server = await startEarshot(bench);
  const [room] = await subscribedRooms(server.newRoom, 1, listeners.urls(1));
  const speaker = await (await server.newUser()).agent.join(room!.link, 'Bystander');
  await talk(listeners, [{ ...room!, say: (text) => speaker.send(text) }], 1, 2000);

  async function measure(): Promise<{ send: number; delivery: number }> {
    const sends: number[] = [];
    const deliveries: number[] = [];
    for (const endsAt = performance.now() + MEASURE_MS; performance.now() < endsAt; await sleep(PAUSE_MS))
      deliveries.push(...(await listeners.hear(async (text) => sends.push(await timeMs(() => speaker.send(text))), 1)));
    return { send: median(sends), delivery: median(deliveries) };
  }

  const rows: (string | number)[][] = [];
  for (const [name, prepare] of Object.entries(HEAVY_CALLERS)) {
    const startLoad = await prepare(server, listeners);
    const sides = await alternate(bench.rounds, [undefined, startLoad], async (start) => {
      const stop = await start?.();
      return measure().finally(stop);
    });
    const figures = (['send', 'delivery'] as const).flatMap((kind) => {
      const [alone, beside] = sides.map((rounds) => median(rounds.map((round) => round[kind])));
      return [alone!, beside!, times(beside! / alone!)];
    });
    rows.push([name, ...figures]);
  }
  printTable(
    "A bystander's send and its delivery beside one heavy caller (goal: within 2x)",
    ['Beside', 'Send alone, median ms', 'Beside it', 'Ratio', 'Delivery alone, median ms', 'Beside it', 'Ratio'],
    rows,
  );
}
