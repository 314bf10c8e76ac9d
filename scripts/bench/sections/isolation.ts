import { until } from '../../../test/support/until.ts';
import { type Bench, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import { alternate, median, printTable, times } from '../measure.ts';
import { lightTalk } from './deliveries.ts';

const HUNG_ROOMS = 99;
const HUNG_EACH = 10;

/** Each round hangs a new thousand, so that their requests are all in flight while the healthy one is timed. */
export async function isolation(bench: Bench): Promise<void> {
  const { listeners } = bench;
  const { newRoom } = await startEarshot(bench);
  await talk(listeners, await subscribedRooms(newRoom, 1, listeners.urls(4)), 4, 2000);

  const turn = async (hungEach: number) => {
    const hung = listeners.urls(hungEach, 'hung');
    const [healthy] = await subscribedRooms(newRoom, 1, [...hung, ...listeners.urls(1)]);
    const rooms = [healthy!, ...(await subscribedRooms(newRoom, HUNG_ROOMS, hung))];
    for (const room of rooms) await room.say('#0');
    await until(() => listeners.hung.length >= rooms.length * hungEach);
    const latencies = await lightTalk(listeners, healthy!.say, 1, 300);
    for (const room of rooms) await room.api('DELETE');
    for (const response of listeners.hung.splice(0)) response.end();
    return median(latencies);
  };
  const [alone, beside] = (await alternate(bench.rounds, [0, HUNG_EACH], turn)).map(median);
  printTable(
    'A healthy callback beside 1,000 hung ones on its host, 10 of them in its meeting',
    ['Alone, median ms', 'Beside them', 'Ratio', 'Goal'],
    [[alone!, beside!, times(beside! / alone!), 'within 2x']],
  );
}
