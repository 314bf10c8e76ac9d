import type { Redis } from 'ioredis';
import type { Vault } from '../base/crypto.ts';
import { messageOf, SetupError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { type Connection, primariesOf } from './connection.ts';
import { FORMAT_VERSION, keys } from './keys.ts';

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
    .eval("redis.call('PUBLISH', ARGV[1], '')", 0, keys.format)
    .catch((error) => refuse(`must allow scripts and the channels earshot:* (${messageOf(error)})`));

  const appends = field('aof_enabled') === '1';
  if (!appends && (await config('save')) === '') refuse('keeps nothing on disk: set "appendonly yes" on it');
  if (!appends || (await config('appendfsync')) !== 'always') {
    log.warn('Redis can lose its latest writes in a crash; "appendonly yes" and "appendfsync always" prevent that');
  }
}

/** Stamps a new store, and refuses one from a newer release or one that was written with another secret. */
export async function checkStore(redis: Connection, vault: Vault): Promise<void> {
  const stamped = async (key: string, value: string): Promise<string> =>
    (await redis.get(key)) ?? (await redis.set(key, value, 'NX', 'GET')) ?? value;

  const format = await stamped(keys.format, String(FORMAT_VERSION));
  if (format !== String(FORMAT_VERSION)) {
    throw new SetupError(
      `The store has format ${format}, newer than this Earshot's ${FORMAT_VERSION}: upgrade Earshot.`,
    );
  }
  const check = vault.tag('store', '');
  if ((await stamped(keys.secretCheck, check)) !== check) {
    throw new SetupError(
      'EARSHOT_SECRET is not the secret that this store was made with: set it to that one (the file "secret" in the first data folder).',
    );
  }
}
