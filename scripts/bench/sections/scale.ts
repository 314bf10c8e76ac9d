import { type Bench, type Room, startBaseline, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import { alternate, cpuPer, median, megabytes, printTable, times } from '../measure.ts';

const EACH = 4;
const TALKING_ROOMS = 250;
/** A user may have 10,000 meetings. */
const USERS = 3;
const ROOMS_PER_USER = 8250;
const DELIVERIES = 24_000;

export async function scale(bench: Bench): Promise<void> {
  const { listeners } = bench;
  const urls = listeners.urls(EACH);
  const [small, large] = [await startEarshot(bench), await startEarshot(bench)];
  const quietRooms: Room[] = [];
  for (let index = 0; index < USERS; index++) {
    const user = await large.newUser(
      (await large.earshot.api('POST', '/api/users', { name: `User ${index}` })).managerKey,
    );
    quietRooms.push(...(await subscribedRooms(() => large.newRoom(user), ROOMS_PER_USER, urls)));
  }
  const [fewRooms, busyRooms] = [
    await subscribedRooms(small.newRoom, TALKING_ROOMS, urls),
    await subscribedRooms(large.newRoom, TALKING_ROOMS, urls),
  ];
  const nextRooms = () => {
    quietRooms.push(...quietRooms.splice(0, DELIVERIES / EACH));
    return quietRooms;
  };
  const sides = [
    { name: '1,000', pids: small.pids, rooms: () => fewRooms },
    { name: '100,000, with talk to the same 1,000', pids: large.pids, rooms: () => busyRooms },
    { name: '100,000, each message in another meeting', pids: large.pids, rooms: nextRooms },
  ];
  const jobs = await startBaseline(bench, 'c');
  const jobRooms = await subscribedRooms(jobs.newRoom, TALKING_ROOMS, urls);
  const costs = (
    await alternate(bench.rounds, [...sides, { pids: jobs.pids, rooms: () => jobRooms }], ({ pids, rooms }) =>
      cpuPer(pids, DELIVERIES, () => talk(listeners, rooms(), EACH, DELIVERIES / EACH)),
    )
  ).map(median);
  const redisMegabytes = await Promise.all(
    [small, large].map(async ({ info }) => (await info('used_memory')) / 2 ** 20),
  );
  printTable(
    'Subscriptions stored (goals: within 1.2x, in under 500 MB of Node; the last row 1.5x ahead of (c))',
    ['Stored', 'CPU µs a delivery', 'Ratio', 'Lead on (c)', "Node's peak, MB", 'Redis, MB'],
    sides.map(({ name, pids }, index) => [
      name,
      costs[index]!,
      times(costs[index]! / costs[0]!),
      times(costs.at(-1)! / costs[index]!),
      megabytes(pids[0], 'VmHWM'),
      redisMegabytes[Math.sign(index)]!,
    ]),
  );
}
