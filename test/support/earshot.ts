import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Redis } from 'ioredis';
import { randomId } from '../../src/base/ids.ts';
import { keys } from '../../src/redis/keys.ts';
import { Agent } from './agent.ts';
import { CERTIFICATE_FILE, certificate } from './certificate.ts';
import { call } from './http.ts';
import { Child, freePort, newFolder, removeFolder } from './processes.ts';
import { until } from './until.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
/** What `npm start` gives Node. */
const NODE_FLAGS = ['--heap-growing-percent=70', '--no-allocation-site-pretenuring'];
export const MANAGER_KEY = 'a-manager-key-that-is-only-for-tests';

export type Env = Record<string, string | undefined>;

/** Runs the built `earshot` command, with none of the caller's own Earshot settings. */
export function runCli(args: string[], env: Env = {}, cli = CLI) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('EARSHOT_'));
  return new Child(process.execPath, [...NODE_FLAGS, cli, ...args], {
    env: { ...Object.fromEntries(inherited), NODE_EXTRA_CA_CERTS: CERTIFICATE_FILE, ...env },
  });
}

/** An Earshot process, which keeps its port and data folder across restarts. */
export class Earshot {
  child!: Child;
  private readonly folder = newFolder();
  readonly env: Env;

  private constructor(port: number, env: Env) {
    this.env = {
      EARSHOT_PORT: String(port),
      EARSHOT_DATA_DIR: this.folder,
      EARSHOT_MANAGER_KEY: MANAGER_KEY,
      EARSHOT_SECRET: 'a-secret-that-is-only-for-these-tests',
      EARSHOT_RATE_LIMIT: '0',
      ...env,
    };
  }

  static async start(env: Env = {}, cli = CLI) {
    await certificate();
    return new Earshot(await freePort(), env).restart({}, cli);
  }

  get url() {
    return `http://127.0.0.1:${this.env.EARSHOT_PORT}`;
  }

  async restart(env: Env = {}, cli = CLI) {
    await this.child?.stop();
    this.child = runCli([], Object.assign(this.env, env), cli);
    await until(() => this.child.stdout.includes('listening') || !this.child.running, 50_000);
    if (!this.child.running) throw new Error(`Earshot did not start: ${this.child.stderr}`);
    return this;
  }

  async stop() {
    await this.child.stop();
    removeFolder(this.folder);
  }

  /** Any request, answered with its status and parsed body. */
  request(method: string, path: string, body?: unknown, token: string | null = MANAGER_KEY, headers = {}) {
    return call(method, this.url + path, body, { ...(token && { authorization: `Bearer ${token}` }), ...headers });
  }

  /** A request that has to succeed, answered with its body. */
  async api(method: string, path: string, body?: unknown, token = MANAGER_KEY) {
    const answer = await this.request(method, path, body, token);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${answer.text}`);
    return answer.body;
  }

  newUser(name = `User ${randomId(8)}`): Promise<{ id: string; managerKey: string }> {
    return this.api('POST', '/api/users', { name });
  }

  async newAgent(options: ConstructorParameters<typeof Agent>[2] = {}, managerKey = MANAGER_KEY) {
    const { id, key } = await this.api('POST', '/api/keys', { name: 'test' }, managerKey);
    return Object.assign(new Agent(this.url, key, options), { keyId: id as string });
  }

  async newMeeting(fields = {}) {
    const { id, link } = await this.api('POST', '/api/meetings', { title: 'Plan', ...fields });
    const api = (method: string, path = '', body?: unknown) => this.api(method, `/api/meetings/${id}${path}`, body);
    return {
      id: id as string,
      link: link as string,
      api,
      say: (text: string, more = {}) => api('POST', '/messages', { text, ...more }),
      /** A new credential that has joined. */
      seat: async (name: string, options = {}) => {
        const agent = await this.newAgent(options);
        return Object.assign(await agent.join(link, name), { keyId: agent.keyId });
      },
    };
  }

  /** A connection to the embedded Redis. The caller disconnects it. */
  embeddedRedis() {
    return new Redis(join(this.env.EARSHOT_DATA_DIR!, 'redis/redis.sock')).on('error', () => {});
  }

  async withRedis<T>(work: (redis: Redis) => Promise<T>) {
    const redis = this.embeddedRedis();
    return work(redis).finally(() => redis.disconnect());
  }

  /** Changes a stored record, which is how a test lets minutes pass. */
  editStored(key: string, field: string, edit: (record: any) => void) {
    return this.withRedis(async (redis) => {
      const record = JSON.parse((await redis.hget(key, field))!);
      edit(record);
      await redis.hset(key, field, JSON.stringify(record));
    });
  }

  /** Makes a seat have sat in silence for so much longer. */
  async age(meetingId: string, seatId: string, ms: number) {
    await this.editStored(keys.inMeeting(meetingId, 'record'), 'state', (state) => {
      state.lastMessageAt -= ms;
    });
    await this.editStored(keys.inMeeting(meetingId, 'seats'), seatId, (seat) => {
      seat.joinedAt -= ms;
    });
  }

  async metric(line: string) {
    const { text } = await this.request('GET', '/metrics');
    return Number(
      text
        .split('\n')
        .find((row) => row.startsWith(`${line} `))
        ?.slice(line.length) ?? 0,
    );
  }

  /** Waits until so many listeners of a kind are being held. */
  holding(kind: string, count: number) {
    return until(async () => (await this.metric(`earshot_listeners{kind="${kind}"}`)) === count);
  }
}

export type Meeting = Awaited<ReturnType<Earshot['newMeeting']>>;
