import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { request } from 'undici';
import { Agent, Seat, TASKS } from '../../test/support/agent.ts';
import { MANAGER_KEY } from '../../test/support/earshot.ts';
import { rawConnection } from '../../test/support/raw-http.ts';
import { inParallel, range, until } from '../../test/support/until.ts';
import { type OurContender, subscribedRooms } from './contenders.ts';
import type { Listeners } from './listeners.ts';

type Stop = () => Promise<unknown>;
/** Sets up once, and returns what starts the load. */
export type HeavyCaller = (server: OurContender, listeners: Listeners) => Promise<() => Promise<Stop>>;

/** What `EARSHOT_RATE_LIMIT` allows one caller by default. */
const CALLS_PER_SECOND = 200;
const MOST_CALLS_OPEN = 32;

/** Repeats a call as fast as one caller may. */
async function flood(call: (signal: AbortSignal) => Promise<unknown>): Promise<Stop> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const open = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  const timer = setInterval(() => {
    if (open.size >= MOST_CALLS_OPEN) return;
    const calling: Promise<unknown> = call(stopping.signal)
      .catch((error) => stopping.signal.aborted || failures.push(error))
      .finally(() => open.delete(calling));
    open.add(calling);
  }, 1000 / CALLS_PER_SECOND);
  await sleep(500);
  return async () => {
    clearInterval(timer);
    stopping.abort();
    await Promise.all(open);
    if (failures.length > 0) throw failures[0];
  };
}

const connections =
  (count: number, begin: (connection: Awaited<ReturnType<typeof rawConnection>>) => unknown): HeavyCaller =>
  async ({ earshot }) =>
  async () => {
    const opened = await inParallel(count, 100, () => rawConnection(earshot.url));
    for (const connection of opened) begin(connection);
    return async () => opened.map(({ socket }) => socket.resetAndDestroy());
  };

const paddedStreams: HeavyCaller = async ({ earshot, newRoom }) => {
  const joinPath = `${new URL((await newRoom()).link).pathname}/join`;
  const guests = await inParallel(20, 4, async () => {
    const view = await earshot.api('POST', joinPath, { name: 'Guest' });
    return new Seat(new Agent(earshot.url, view.token), view);
  });
  const unused = 'x'.repeat(1_000_000);
  return async () => {
    const streams = await inParallel(200, 4, (index) => guests[index % 20]!.stream({ unused }));
    return async () => {
      for (const stream of streams) stream.close();
      await earshot.holding('stream', 0);
    };
  };
};

const taskPolls: HeavyCaller = async ({ newRoom }) => {
  const seat = (await (await newRoom()).seat()).as({ name: 'claude-code', extensions: [TASKS] });
  const { taskId } = await seat.wait(seat.joined.after);
  return () => flood((signal) => seat.agent.rpc('tasks/get', { taskId }, signal));
};

const gzipJoins: HeavyCaller = async ({ earshot }) => {
  const body = gzipSync(`[${'[],'.repeat(340_000)}0]`);
  const options = { method: 'POST', headers: { 'content-encoding': 'gzip' }, body };
  return () => flood(async () => (await request(`${earshot.url}/m/none/join`, options)).body.dump());
};

const seatLists: HeavyCaller = async ({ newRoom, newUser }) => {
  const user = await newUser();
  await inParallel(10_000 / 10, 32, async () => {
    const room = await newRoom(user);
    for (const _ of range(10)) await room.seat();
  });
  return () => flood(() => user.agent.tool('meeting_list'));
};

const waitsFromZero: HeavyCaller = async ({ newRoom }) => {
  const seat = await (await newRoom()).seat();
  await inParallel(10_000, 32, () => seat.send('ok'));
  return () => flood(() => seat.wait(0, { timeoutSeconds: 0 }));
};

const keyedSends: HeavyCaller = async ({ newRoom }) => {
  const room = await newRoom();
  const [seat] = await inParallel(200, 8, room.seat);
  let key = 0;
  return () => flood(() => seat!.send('ok', { idempotencyKey: String(++key) }));
};

const drippingCallbacks: HeavyCaller = async ({ newRoom }, listeners) => {
  const rooms = await subscribedRooms(newRoom, 6000 / 10, listeners.urls(10, 'drip'));
  return async () => {
    await inParallel(rooms.length, 32, (index) => rooms[index]!.say('#0'));
    await until(() => listeners.hung.length >= rooms.length * 10, 120_000);
    return async () => listeners.hung.splice(0).map((response) => response.end());
  };
};

const UNFINISHED = { authorization: `Bearer ${MANAGER_KEY}`, 'content-length': 1000 };

export const HEAVY_CALLERS: Record<string, HeavyCaller> = {
  "200 guests' streams, each padded with 1 MB": paddedStreams,
  '`tasks/get` for one task, 200 a second': taskPolls,
  'gzip to a wrong link, 200 a second': gzipJoins,
  '2,000 unfinished bodies': connections(2000, (connection) =>
    connection.send('POST', '/api/meetings', UNFINISHED, '{'),
  ),
  '15,000 idle connections': connections(15_000, () => {}),
  '`meeting_list` over 10,000 seats, 200 a second': seatLists,
  "a wait from 0 over the seat's own 10,000 messages, 200 a second": waitsFromZero,
  'sends with idempotency keys among 200 seats, 200 a second': keyedSends,
  "6,000 callbacks of the bystander's user that have answered 200 and drip": drippingCallbacks,
};
