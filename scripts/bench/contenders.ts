import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Agent, Seat } from '../../test/support/agent.ts';
import { CERTIFICATE_FILE } from '../../test/support/certificate.ts';
import { Earshot, MANAGER_KEY } from '../../test/support/earshot.ts';
import { call } from '../../test/support/http.ts';
import { Child, freePort } from '../../test/support/processes.ts';
import { DURABLE, TestRedis } from '../../test/support/redis.ts';
import { inParallel, until } from '../../test/support/until.ts';
import type { Listeners } from './listeners.ts';

export interface Bench {
  rounds: number;
  listeners: Listeners;
  /** Stopped when the section ends. */
  running: Contender[];
}

export interface Room {
  /** Speaks as the manager, over HTTP. */
  say(text: string): Promise<unknown>;
  seat(): Promise<Seat>;
}

export interface Contender {
  name: string;
  /** The server and its Redis. */
  pids: [server: number, redis: number];
  newRoom(): Promise<Room>;
  stop(): Promise<unknown>;
}

const BASELINES = {
  a: ['(a) SDK as shipped', 'sdk-events.ts', 'shipped'],
  b: ['(b) SDK, keep-alive sender', 'sdk-events.ts', 'keep-alive'],
  c: ['(c) a BullMQ job per delivery', 'job-per-delivery.ts'],
  d: ['(d) only sign and POST', 'sign-and-post.ts'],
  e: ['(e) per-request SDK server', 'per-request-sdk.ts'],
} as const;

export async function startEarshot({ listeners, running }: Bench) {
  const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: listeners.origin });
  const redis = earshot.embeddedRedis();
  const info = async (field: string) => Number(new RegExp(`^${field}:(\\d+)`, 'm').exec(await redis.info())![1]);
  const newUser = async (key = MANAGER_KEY) => ({ key, agent: await earshot.newAgent({}, key) });
  const firstUser = await newUser();
  const contender = {
    name: 'Earshot',
    pids: [earshot.child.process.pid!, await info('process_id')] as Contender['pids'],
    earshot,
    redis,
    info,
    newUser,
    async newRoom({ key, agent } = firstUser) {
      const { id, link } = await earshot.api('POST', '/api/meetings', { title: 'Plan', budget: null }, key);
      const api = (method: string, path = '', body?: unknown) =>
        earshot.api(method, `/api/meetings/${id}${path}`, body, key);
      let seats = 0;
      return {
        id: id as string,
        link: link as string,
        api,
        say: (text: string) => api('POST', '/messages', { text }),
        seat: () => agent.join(link, `Agent ${++seats}`),
      };
    },
    stop() {
      redis.disconnect();
      return earshot.stop();
    },
  };
  running.push(contender);
  return contender;
}

export type OurContender = Awaited<ReturnType<typeof startEarshot>>;
export type OurRoom = Awaited<ReturnType<OurContender['newRoom']>>;

/** Its Redis is the same program as Earshot's, on a socket, and syncs every write too. */
export async function startBaseline({ listeners, running }: Bench, letter: keyof typeof BASELINES): Promise<Contender> {
  const [name, file, ...args] = BASELINES[letter];
  const redis = await TestRedis.start([...DURABLE, '--unixsocket', 'redis.sock']);
  const PORT = String(await freePort());
  const env = { PORT, REDIS_SOCKET: join(redis.folder, 'redis.sock'), RECEIVER: listeners.origin };
  const path = fileURLToPath(new URL(`baselines/${file}`, import.meta.url));
  // Of Earshot's two flags, a baseline gets the one that saves CPU.
  const server = new Child(process.execPath, ['--no-allocation-site-pretenuring', '--import', 'tsx', path, ...args], {
    env: { ...process.env, ...env, NODE_EXTRA_CA_CERTS: CERTIFICATE_FILE },
  });
  server.process.stderr!.pipe(process.stderr);
  const url = `http://127.0.0.1:${PORT}`;
  const agent = new Agent(url, 'key');
  let rooms = 0;
  const contender: Contender = {
    name,
    pids: [server.process.pid!, redis.child.process.pid!],
    async newRoom() {
      const id = `meeting${++rooms}`;
      let seats = 0;
      return {
        say: (text) => call('POST', `${url}/meetings/${id}`, { text }),
        seat: async () => new Seat(agent, { seat: `${id}.${++seats}`, after: 0, cursor: '0' }),
      };
    },
    stop: () => Promise.all([server.stop('SIGKILL'), redis.stop()]),
  };
  running.push(contender);
  await until(() => server.stdout.includes('listening'));
  return contender;
}

/** Meetings in which one seat listens at each of these callbacks. */
export function subscribedRooms<R extends Room>(
  newRoom: () => Promise<R>,
  count: number,
  urls: string[],
): Promise<R[]> {
  return inParallel(count, 32, async () => {
    const room = await newRoom();
    for (const url of urls) await (await room.seat()).subscribe(url);
    return room;
  });
}

/** So many deliveries are on their way at once. */
const DELIVERIES_IN_FLIGHT = 500;

/** Says `messages` messages, in each room in turn, and waits until all have reached every listener. */
export function talk(listeners: Listeners, rooms: Room[], each: number, messages: number, chars?: number) {
  return inParallel(messages, Math.ceil(DELIVERIES_IN_FLIGHT / each), (index) =>
    listeners.hear(rooms[index % rooms.length]!.say, each, chars),
  );
}
