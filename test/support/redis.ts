import envPaths from 'env-paths';
import { Redis } from 'ioredis';
import { findRedisBinary } from '../../src/redis/embedded/binary.ts';
import { keys } from '../../src/redis/keys.ts';
import { Child, freePort, newFolder, removeFolder } from './processes.ts';
import { until } from './until.ts';

/** The server that Earshot itself would run: put another first on PATH to test against it. */
export const redisBinary = () => findRedisBinary(envPaths('earshot', { suffix: '' }).cache, console.error);

export const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''];

export const QUEUE = `${keys.jobsPrefix}:deliveries`;
const JOB_KEYS = `${keys.jobsPrefix}:*`;

/** An outside Redis on loopback, which keeps its port and files across restarts. */
export class TestRedis {
  child!: Child;
  readonly client: Redis;
  readonly folder = newFolder();

  private constructor(
    readonly port: number,
    private readonly args: string[],
  ) {
    this.client = new Redis(port, '127.0.0.1', { lazyConnect: true, retryStrategy: () => 20 }).on('error', () => {});
  }

  static async start(args = DURABLE) {
    return new TestRedis(await freePort(), args).restart();
  }

  get url() {
    return `redis://127.0.0.1:${this.port}`;
  }

  async restart() {
    await this.child?.stop();
    const args = ['--bind', '127.0.0.1', '--port', String(this.port), ...this.args];
    this.child = new Child(await redisBinary(), args, { cwd: this.folder });
    await until(() => this.client.ping());
    return this;
  }

  async stop() {
    this.client.disconnect();
    await this.child.stop('SIGKILL');
    removeFolder(this.folder);
  }
}

/** Three primaries that share the slots. Each needs a second free port, for the cluster's own talk. */
export async function startCluster() {
  const busPorts = [await freePort(), await freePort(), await freePort()];
  const nodes = await Promise.all(
    busPorts.map((port) => TestRedis.start([...DURABLE, '--cluster-enabled', 'yes', '--cluster-port', String(port)])),
  );
  const firstSlot = (index: number) => Math.floor((16_384 * index) / nodes.length);
  for (const [index, { client }] of nodes.entries()) {
    await client.call('CLUSTER', 'ADDSLOTSRANGE', firstSlot(index), firstSlot(index + 1) - 1);
    await client.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
  }
  for (const { client } of nodes.slice(1))
    await client.call('CLUSTER', 'MEET', '127.0.0.1', nodes[0].port, busPorts[0]);
  for (const { client } of nodes) await until(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
  return nodes;
}

/** Deletes every key of BullMQ's at one stroke. */
export function wipeJobs(redis: Redis) {
  return redis.eval("for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end", 0, JOB_KEYS);
}

/** Closes every connection but this one. */
export function cutConnections(redis: Redis) {
  return Promise.all(['pubsub', 'normal'].map((type) => redis.call('CLIENT', 'KILL', 'TYPE', type)));
}

/** The ids of the jobs that are waiting for their time. */
export function delayedJobs(redis: Redis) {
  return redis.zrange(`${QUEUE}:delayed`, '0', '-1');
}
