import type { Redis } from 'ioredis';
import type { Vault } from '../base/crypto.ts';
import { messageOf, SetupError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { type Connection, primariesOf } from './connection.ts';
import { keys } from './keys.ts';
import { checkSecret, secretCheckOf } from './secret-check.ts';

export const OLDEST_REDIS = 7;

/** Refuses an outside Redis that could lose what it acknowledged. */
export async function checkOutsideRedis(redis: Connection, log: Log): Promise<void> {
  for (const node of primariesOf(redis)) await checkNode(node, redis.isCluster, log);
}

async function checkNode(node: Redis, asCluster: boolean, log: Log): Promise<void> {
  const info = await node.info();
  const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  // Hosted services often forbid CONFIG.
  const config = async (name: string): Promise<string | undefined> =>
    ((await node.config('GET', name).catch(() => [])) as string[])[1];
  const refuse = (problem: string): never => {
    throw new SetupError(`The Redis at EARSHOT_REDIS_URL ${problem}.`);
  };

  const version = field('redis_version') ?? '';
  if (Number.parseInt(version, 10) < OLDEST_REDIS) refuse(`is version ${version}: use ${OLDEST_REDIS} or later`);
  if (field('cluster_enabled') === '1' && !asCluster) refuse('is a cluster: set EARSHOT_REDIS_CLUSTER=true');
  if (field('role') === 'slave') refuse('is a replica: name the primary');
  const policy = field('maxmemory_policy') ?? 'noeviction';
  if (policy !== 'noeviction') refuse(`may evict keys (${policy}): set "maxmemory-policy noeviction" on it`);

  // A new ACL user has no channels, and a script that is refused one halfway leaves its first writes in place.
  await node
    .eval("redis.call('PUBLISH', ARGV[1], '')", 0, keys.secretCheck)
    .catch((error) => refuse(`must allow scripts and the channels earshot:* (${messageOf(error)})`));

  const appends = field('aof_enabled') === '1';
  if (!appends && (await config('save')) === '') refuse('keeps nothing on disk: set "appendonly yes" on it');
  if (!appends || (await config('appendfsync')) !== 'always') {
    log.warn('Redis can lose its latest writes in a crash; "appendonly yes" and "appendfsync always" prevent that');
  }
}

/** Marks a new store with its secret, and refuses one that was written with another. */
export async function checkStore(redis: Connection, vault: Vault): Promise<void> {
  const { secretCheck: key } = keys;
  checkSecret(vault, (await redis.get(key)) ?? (await redis.set(key, secretCheckOf(vault), 'NX', 'GET')));
}
