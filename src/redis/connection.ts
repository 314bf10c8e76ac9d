import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { messageOf, SetupError } from '../base/errors.ts';

export type Connection = Redis | Cluster;

export type RedisAddress = { socket: string } | { url: string; cluster: boolean };

const reconnectDelayMs = (attempt: number): number => Math.min(attempt * 50, 500);

const COMMON: RedisOptions = { protocol: 2, connectTimeout: 3000, retryStrategy: reconnectDelayMs };

/** A command fails at once while Redis is away, and is never sent twice: a second append would store twice. */
export const FAIL_FAST = {
  lazyConnect: true,
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  socketTimeout: 4000,
} satisfies RedisOptions;

/** What a BullMQ worker needs: commands that wait out an outage. */
export const PATIENT = { maxRetriesPerRequest: null } satisfies RedisOptions;

/** A connection to one server: for a cluster, the node that the URL names. */
export function nodeConnection(address: RedisAddress, options: RedisOptions): Redis {
  const target = 'socket' in address ? address.socket : address.url;
  return quiet(new Redis(target, { ...COMMON, ...options }));
}

export function newConnection(address: RedisAddress, options: RedisOptions): Connection {
  if ('socket' in address || !address.cluster) return nodeConnection(address, options);
  const { host, port, username, password, tls } = nodeConnection(address, FAIL_FAST).options;
  const { enableOfflineQueue = true, lazyConnect = false, ...perNode } = options;
  return quiet(
    new Cluster([{ host, port }], {
      enableOfflineQueue,
      lazyConnect,
      clusterRetryStrategy: reconnectDelayMs,
      slotsRefreshInterval: 5000,
      // Any other value sends a command again when its connection closes.
      ...(enableOfflineQueue ? {} : { retryDelayOnFailover: 0, retryDelayOnClusterDown: 0 }),
      redisOptions: { ...COMMON, ...perNode, username, password, tls },
    }),
  );
}

/** Commands report their own failures, and the store logs each outage once. */
function quiet<T extends Connection>(connection: T): T {
  connection.on('error', () => {});
  return connection;
}

export async function connect(address: RedisAddress): Promise<Connection> {
  const connection = newConnection(address, FAIL_FAST);
  let cause: unknown;
  connection.once('error', (error: Error & { lastNodeError?: Error }) => {
    cause = error.lastNodeError ?? error;
  });
  try {
    await connection.connect();
    return connection;
  } catch (error) {
    connection.disconnect();
    const where = 'socket' in address ? 'the embedded Redis' : `${new URL(address.url).host} (EARSHOT_REDIS_URL)`;
    throw new SetupError(`Cannot connect to ${where}: ${messageOf(cause ?? error)}`);
  }
}

export function primariesOf(connection: Connection): Redis[] {
  return connection instanceof Cluster ? connection.nodes('master') : [connection];
}

/** Runs commands on keys of one cluster slot as a transaction. */
export async function commit(transaction: ReturnType<Redis['multi']>): Promise<unknown[]> {
  return ((await transaction.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
