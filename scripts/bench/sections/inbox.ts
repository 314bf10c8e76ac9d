import { setTimeout as sleep } from 'node:timers/promises';
import type { Seat } from '../../../test/support/agent.ts';
import { inboxOf } from '../../../test/support/inbox.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, type OurContender, startBaseline, startEarshot, subscribedRooms, talk } from '../contenders.ts';
import { SLOW_MS } from '../listeners.ts';
import { alternate, cpuPer, median, printTable, repeat, timeMs, times } from '../measure.ts';
import { lightTalk } from './deliveries.ts';

const DOORBELL = { name: 'meeting.unread' };
const REQUESTS = 1500;

/** A new credential with a seat in each of so many meetings. */
async function newInbox(ours: OurContender, seats: number) {
  const user = await ours.newUser((await ours.earshot.newUser()).managerKey);
  const rooms = await inParallel(seats, 32, async () => {
    const room = await ours.newRoom(user);
    return { ...room, own: await room.seat() };
  });
  return { inbox: inboxOf(user.agent), rooms };
}

export async function inboxLatency(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const [ours, jobs] = [await startEarshot(bench), await startBaseline(bench, 'c')];
  const urls = listeners.urls(1);
  const { inbox, rooms: inboxRooms } = await newInbox(ours, 1);
  await inbox.subscribe(urls[0]!);
  const rooms = [
    inboxRooms[0]!,
    ...(await subscribedRooms(ours.newRoom, 1, urls)),
    ...(await subscribedRooms(jobs.newRoom, 1, urls)),
  ];
  for (const room of rooms) await talk(listeners, [room], 1, 2000);
  const samples = await alternate(rounds, rooms, ({ say }) => lightTalk(listeners, say, 1, 300));
  const [throughInbox, ...peers] = samples.map((side) => median(side.map(median)));
  printTable(
    'Send to receiver through an inbox, median',
    ['Against', 'Inbox, ms', 'That, ms', 'Ratio', 'Goal'],
    [
      ["a seat's subscription", throughInbox!, peers[0]!, times(throughInbox! / peers[0]!), '2x'],
      [jobs.name, throughInbox!, peers[1]!, times(throughInbox! / peers[1]!), '1x'],
    ],
  );
}

export async function inboxSlowReceiver(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const ours = await startEarshot(bench);
  const urls = listeners.urls(1, 'slow');
  const { inbox, rooms } = await newInbox(ours, 50);
  await inbox.subscribe(urls[0]!);
  // A seat's subscription has one request in flight. It gets fewer messages, or a round would take a minute.
  const sides = [
    { rooms, messages: 200 },
    { rooms: await subscribedRooms(ours.newRoom, 1, urls), messages: 12 },
  ];
  const rates = await alternate(rounds, sides, async ({ rooms, messages }) => {
    // The last message counts as heard before it is answered.
    const ms = SLOW_MS + (await timeMs(() => talk(listeners, rooms, 1, messages)));
    await sleep(SLOW_MS);
    return (1000 * messages) / ms;
  });
  const [together, alone] = rates.map(median);
  printTable(
    `50 meetings talking to one inbox whose receiver takes ${SLOW_MS} ms`,
    ['Events a second', 'One request at a time', 'Lead', 'Goal'],
    [[together!, alone!, times(together! / alone!), '10x']],
  );
}

/** Each server has one inbox, and the same ten of its meetings talk. */
export async function inboxSize(bench: Bench, manySeats = 10_000): Promise<void> {
  const { listeners, rounds } = bench;
  const [url] = listeners.urls(1) as [string];
  const sides = await repeat(2, async (index) => {
    const ours = await startEarshot(bench);
    const { inbox, rooms } = await newInbox(ours, [10, manySeats][index]!);
    await inbox.subscribe(url);
    // Every seat has had a message and has read it, as after long use.
    await talk(listeners, rooms, 1, rooms.length);
    await inParallel(rooms.length, 32, (room) => rooms[room]!.own.read());
    const talking = rooms.slice(0, 10);
    await talk(listeners, talking, 1, talking.length);
    return { pids: ours.pids, inbox, rooms: talking, redis: ours.redis, bell: await firstRing(ours, inbox) };
  });
  type Side = (typeof sides)[number];

  const ring = async ({ inbox, redis, bell }: Side): Promise<void> => {
    await redis.del(bell);
    const { events } = await inbox.poll(null, DOORBELL);
    if (events[0]?.data.seats.length !== 10) throw new Error('The doorbell did not name the ten seats.');
  };
  const works: Record<string, (side: Side) => Promise<unknown>> = {
    'a delivery': ({ rooms }) => talk(listeners, rooms, 1, REQUESTS),
    'a refresh': ({ inbox }) => inParallel(REQUESTS, 16, () => inbox.subscribe(url)),
    'a ring': (side) => repeat(REQUESTS, () => ring(side)),
  };
  const rows: (string | number)[][] = [];
  for (const [name, work] of Object.entries(works)) {
    const costs = await alternate(rounds, sides, (side) => cpuPer(side.pids, REQUESTS, () => work(side)));
    const [few, many] = costs.map(median);
    rows.push([name, few!, many!, times(many! / few!)]);
  }
  const header = ['CPU µs for', '10 seats', `${manySeats.toLocaleString('en-US')} seats`, 'Ratio'];
  printTable('The size of an inbox (goal: within 1.5x)', header, rows);
}

/** A doorbell rings only so often. This returns the key of a polled one, which rings anew whenever that is deleted. */
async function firstRing({ redis }: OurContender, inbox: Seat): Promise<string> {
  await inbox.poll(null, DOORBELL);
  return (await redis.keys('*:poll-bell:*'))[0]!;
}
