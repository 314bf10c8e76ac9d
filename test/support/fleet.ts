import { Earshot, type Env, type Meeting } from './earshot.ts';
import { Receiver, type Respond } from './receiver.ts';
import { startCluster, TestRedis } from './redis.ts';
import { until } from './until.ts';

/** Earshot processes that share an outside Redis, and a receiver that they trust. */
export class Fleet {
  private readonly processes: Earshot[] = [];

  private constructor(
    readonly nodes: TestRedis[],
    readonly receiver: Receiver,
  ) {}

  static async start({ cluster = false, tls = true } = {}) {
    const nodes = cluster ? await startCluster() : [await TestRedis.start()];
    return new Fleet(nodes, await (tls ? Receiver.start() : Receiver.startPlain()));
  }

  get redis() {
    return this.nodes[0];
  }

  async add(role: 'all' | 'api' | 'worker', env: Env = {}) {
    const earshot = await Earshot.start({
      EARSHOT_ROLE: role,
      EARSHOT_REDIS_URL: this.redis.url,
      EARSHOT_REDIS_CLUSTER: String(this.nodes.length > 1),
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: this.receiver.origin,
      EARSHOT_RETRY_DELAYS_MS: '100,200,400',
      ...env,
    });
    this.processes.push(earshot);
    return earshot;
  }

  /** A new meeting with one webhook. */
  async subscribed(api: Earshot, respond?: Respond) {
    const meeting = await api.newMeeting();
    const seat = await meeting.seat('Listener');
    const hook = this.receiver.hook(respond);
    return { meeting, seat, hook, grant: await seat.subscribe(hook.url) };
  }

  /** What was logged as an error, outages aside. */
  get errors() {
    const lines = this.processes.flatMap(({ child }) => child.stderr.split('\n'));
    return lines.filter((line) => line.includes('"level":"error"') && !line.includes('Redis is away'));
  }

  async stop() {
    await this.receiver.stop();
    await Promise.all(this.processes.map((earshot) => earshot.stop()));
    await Promise.all(this.nodes.map((node) => node.stop()));
  }
}

export const meetingsHeld = (worker: Earshot) => worker.metric('earshot_meetings_held');

/** Waits until every event so far is behind a saved cursor. */
export function cursorsSaved(meeting: Meeting) {
  return until(async () => (await meeting.api('GET', '/subscriptions')).subscriptions.every(({ backlog }) => !backlog));
}

export function readiness(earshot: Earshot, status: number) {
  return until(async () => {
    const answer = await earshot.request('GET', '/readyz');
    return answer.status === status && answer.body;
  }, 30_000);
}
