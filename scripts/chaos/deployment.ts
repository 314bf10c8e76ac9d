import { CERTIFICATE_FILE } from '../../test/support/certificate.ts';
import { WallClock } from '../../test/support/clock.ts';
import { Earshot, MANAGER_KEY } from '../../test/support/earshot.ts';
import { call } from '../../test/support/http.ts';
import { Child, freePort, newFolder, removeFolder } from '../../test/support/processes.ts';
import { Network } from '../../test/support/proxy.ts';
import { QUEUE, TestRedis } from '../../test/support/redis.ts';
import { until } from '../../test/support/until.ts';
import { copyBuild, type Mutant } from './mutants.ts';

export const RETRY_DELAYS_MS = [100, 200, 400, 1000];

/** What a store with no meeting may hold: stamps, workers, accounts, remembered challenges and revocations, and the queue with its sweep. */
const LASTING_KEY = /:(format|secret-check|workers|trusted-origins|\{accounts\}:.*|verified(-by)?:.*|revoked:.*)$/;
const LASTING_QUEUE_KEY = /^:(meta|id|events|marker|stalled-check|delayed)$/;

/** A worker process, with a network of its own to Redis. */
export class Worker {
  child!: Child;

  constructor(
    private readonly command: string,
    private readonly env: NodeJS.ProcessEnv,
    readonly network: Network,
    private readonly started: Child[],
  ) {}

  async start(): Promise<void> {
    // It refuses to start while Redis is away, and a supervisor would try again.
    await until(async () => {
      this.child = new Child(process.execPath, [this.command], { env: this.env });
      await until(() => this.child.stdout.includes('listening') || !this.child.running, 50_000);
      return this.child.running;
    }, 60_000);
    this.started.push(this.child);
  }

  async meetingsHeld(): Promise<number> {
    const { running, process, stderr } = this.child;
    if (!running) throw new Error(`A worker ended by itself (${process.exitCode ?? process.signalCode}): ${stderr}`);
    const url = `http://127.0.0.1:${this.env.EARSHOT_PORT}/metrics`;
    const { text } = await call('GET', url, undefined, { authorization: `Bearer ${MANAGER_KEY}` });
    return Number(/^earshot_meetings_held (\d+)/m.exec(text)?.[1]);
  }
}

/** One Redis that syncs every write, one api process and two workers. */
export class Deployment {
  redis!: TestRedis;
  api!: Earshot;
  readonly workers: Worker[] = [];
  /** How many sends were refused because the store was full. */
  refusedAsFull = 0;
  private readonly clock = new WallClock();
  private readonly started: Child[] = [];
  private readonly folder = newFolder();

  async start(trustedOrigins: string[], without?: Mutant): Promise<void> {
    const command = copyBuild(this.folder, without);
    this.redis = await TestRedis.start();
    this.api = await Earshot.start({
      ...this.clock.env,
      EARSHOT_ROLE: 'api',
      EARSHOT_REDIS_URL: this.redis.url,
      EARSHOT_RETRY_DELAYS_MS: RETRY_DELAYS_MS.join(),
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: trustedOrigins.join(),
    });
    this.started.push(this.api.child);
    while (this.workers.length < 2) {
      const network = await Network.to(this.redis.port);
      const env = {
        ...this.api.env,
        EARSHOT_ROLE: 'worker',
        EARSHOT_PORT: String(await freePort()),
        EARSHOT_REDIS_URL: network.redisUrl,
        NODE_EXTRA_CA_CERTS: CERTIFICATE_FILE,
      };
      this.workers.push(new Worker(command, env, network, this.started));
    }
    await Promise.all(this.workers.map((worker) => worker.start()));
  }

  async restartApi(): Promise<void> {
    await until(() => this.api.restart(), 60_000);
    this.started.push(this.api.child);
  }

  /** Steps the wall clock of every Earshot process, and of those that start later. Redis keeps the true time. */
  setClocks(offsetMs: number): Promise<void> {
    return this.clock.set(offsetMs, this.api.child, ...this.workers.map(({ child }) => child));
  }

  /** Sets Redis's `maxmemory` to so many bytes more than it uses. */
  async leaveRoom(bytes: number): Promise<void> {
    const { client } = this.redis;
    const used = Number(/used_memory:(\d+)/.exec(await client.info('memory'))?.[1]);
    await client.config('SET', 'maxmemory', used + bytes);
  }

  /** Once every meeting has been deleted, this should come to be empty. */
  async leftovers(): Promise<string[]> {
    const isLasting = (key: string): boolean =>
      key.startsWith(QUEUE) ? LASTING_QUEUE_KEY.test(key.slice(QUEUE.length)) : LASTING_KEY.test(key);
    const stored = (await this.redis.client.keys('*')).filter((key) => !isLasting(key));
    const held = await Promise.all(this.workers.map((worker) => worker.meetingsHeld()));
    return [...stored, ...held.filter((count) => count !== 0).map((count) => `a worker holds ${count} meetings`)];
  }

  incidents(): string[] {
    return this.started.flatMap(({ stderr, process: { exitCode } }) => [
      ...stderr.split('\n').filter((line) => line && !/^\{"level":"(info|warn)"|"Redis is away"/.test(line)),
      ...(exitCode ? [`a process exited with ${exitCode}`] : []),
    ]);
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.map(({ child }) => child?.stop('SIGKILL')));
    for (const { network } of this.workers) network.stop();
    await this.api?.stop();
    await this.redis?.stop();
    removeFolder(this.folder);
    this.clock.remove();
  }
}
