import { once } from 'node:events';
import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { Cluster, type ClusterOptions, Redis, type RedisOptions } from 'ioredis';
import { messageOf, SetupError } from '../base/errors.ts';

export type Connection = Redis | Cluster;

export type RedisAddress = { socket: string } | { url: string; cluster: boolean };

const reconnectDelayMs = (attempt: number): number => Math.min(attempt * 50, 500);

/** A node that stays away is forgotten, so that a cluster that has moved is found again by its URL. */
const nodeReconnectDelayMs = (attempt: number): number | null => (attempt > 20 ? null : reconnectDelayMs(attempt));

const COMMON: RedisOptions = {
  protocol: 2,
  connectTimeout: 3000,
  retryStrategy: reconnectDelayMs,
  maxLoadingRetryTime: 250,
  // After a failover the same name leads to the new primary.
  reconnectOnError: ({ message }) => message.includes('READONLY'),
};

/** A command fails at once while Redis is away, and is never sent twice: a second append would store twice. */
export const FAIL_FAST = {
  lazyConnect: true,
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  socketTimeout: 4000,
} satisfies RedisOptions;

/** For one question to a Redis that may be absent, or still loading. */
export const PROBE = { ...FAIL_FAST, retryStrategy: null, enableReadyCheck: false } satisfies RedisOptions;

const FAIL_FAST_CLUSTER: ClusterOptions = {
  // Any other value sends a command again when its connection closes.
  retryDelayOnFailover: 0,
  retryDelayOnClusterDown: 0,
  clusterNodeRetryStrategy: nodeReconnectDelayMs,
  // The check fails if it picks a node that is still connecting, and `connect` then never returns.
  enableReadyCheck: false,
};

/** What a BullMQ worker needs: commands that wait out an outage. */
export const PATIENT = { maxRetriesPerRequest: null } satisfies RedisOptions;

/** A connection to one server: for a cluster, the node that the URL names. */
export function nodeConnection(address: RedisAddress, options: RedisOptions): Redis {
  if ('socket' in address) return quiet(new Redis(address.socket, { ...COMMON, ...options }));
  const { protocol, hostname } = new URL(address.url);
  const tls = protocol === 'rediss:' ? tlsFor(hostname.replace(/^\[|\]$/g, '')) : undefined;
  return quiet(new Redis(address.url, { ...COMMON, ...options, tls }));
}

/**
 * Node sends no server name unless it is told to, and a front that routes by name needs one. A cluster's nodes are
 * mostly known by address, so a node's certificate may be for the host in the URL instead of its own.
 */
function tlsFor(host: string, urlHost = host): ConnectionOptions {
  return {
    servername: [host, urlHost].find((name) => !isIP(name)),
    checkServerIdentity: (_, certificate) =>
      checkServerIdentity(host, certificate) && checkServerIdentity(urlHost, certificate),
  };
}

/** The nodes that `sibling` knows lead into a cluster too, since the one that the URL names may be gone. */
export function newConnection(address: RedisAddress, options: RedisOptions, sibling?: Connection): Connection {
  if ('socket' in address || !address.cluster) return nodeConnection(address, options);
  const { host, port, username, password, tls } = nodeConnection(address, FAIL_FAST).options;
  const { enableOfflineQueue = true, lazyConnect = false, ...perNode } = options;
  const known = (sibling ? primariesOf(sibling) : []).map(({ options: { host, port } }) => ({ host, port }));
  const cluster = new Cluster([{ host, port }, ...known], {
    enableOfflineQueue,
    lazyConnect,
    clusterRetryStrategy: reconnectDelayMs,
    slotsRefreshInterval: 5000,
    ...(!enableOfflineQueue && FAIL_FAST_CLUSTER),
    redisOptions: { ...COMMON, ...perNode, username, password, tls },
  });
  cluster.on('+node', ({ options }: Redis) => {
    if (tls && options.host) options.tls = tlsFor(options.host, host);
  });
  // Left to connect on its first command, a node would refuse all others until it had.
  cluster.on('+node', (node: Redis) => setImmediate(() => node.status === 'wait' && node.connect().catch(() => {})));
  return quiet(cluster);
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
    await primariesReady(connection);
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

/** A cluster calls itself ready before its nodes are. */
export async function primariesReady(connection: Connection): Promise<void> {
  await Promise.all(primariesOf(connection).map((node) => node.status === 'ready' || once(node, 'ready')));
}

/** The commands of one turn of the event loop leave in one write, so Redis wakes and syncs its disk once for all. */
export function writeAtEndOfTurn({ stream }: Redis): void {
  if (stream.writableCorked) return;
  stream.cork();
  setImmediate(() => stream.uncork());
}

/** Runs commands on keys of one cluster slot as a transaction. */
export async function commit(transaction: ReturnType<Redis['multi']>): Promise<unknown[]> {
  return ((await transaction.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
