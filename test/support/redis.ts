import envPaths from 'env-paths';
import { Redis } from 'ioredis';
import { findRedisBinary } from '../../src/redis/binary.ts';
import { Child, freePort, newFolder, removeFolder } from './processes.ts';
import { until } from './until.ts';

/** The server that Earshot itself would run: put another first on PATH to test against it. */
export const redisBinary = () => findRedisBinary(envPaths('earshot', { suffix: '' }).cache, console.error);

export const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''];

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
