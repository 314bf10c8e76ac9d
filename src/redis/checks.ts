import type { Redis } from 'ioredis';
import type { Vault } from '../base/crypto.ts';
import { messageOf, SetupError } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import { type Connection, nodeConnection, PROBE, primariesOf, type RedisAddress } from './connection.ts';
import { readInfo } from './info.ts';
import { keys } from './keys.ts';
import { checkSecret, secretCheckOf } from './secret-check.ts';

export const OLDEST_REDIS = 7;

function refuse(problem: string): never {
  throw new SetupError(`The Redis at EARSHOT_REDIS_URL ${problem}.`);
}

/** Finds two faults that ioredis would carry on with: it skips a forbidden INFO, and falls back on database 0. */
export async function checkAccess(address: RedisAddress & { cluster: boolean }): Promise<void> {
  const probe = nodeConnection(address, PROBE);
  const { db = 0 } = probe.options;
  // A Redis that cannot be reached is reported by the real connection.
  const refusalOf = (command: Promise<unknown>): Promise<string | undefined> =>
    command.then(
      () => undefined,
      (error) => (/^(NOPERM|ERR) /.test(messageOf(error)) ? messageOf(error) : undefined),
    );
  try {
    if (address.cluster && db !== 0) refuse(`is a cluster, which has only database 0: take "/${db}" out of the URL`);
    await probe.connect().catch(() => {});
    const noInfo = await refusalOf(probe.info('server'));
    if (noInfo) refuse(`must allow INFO (${noInfo})`);
    const noDatabase = db !== 0 && (await refusalOf(probe.select(db)));
    if (noDatabase) refuse(`has no database ${db} for this user (${noDatabase})`);
  } finally {
    if (probe.status !== 'end') probe.disconnect();
  }
}

/** Refuses an outside Redis that could lose what it acknowledged. */
export async function checkOutsideRedis(redis: Connection, log: Log): Promise<void> {
  for (const node of primariesOf(redis)) await checkNode(node, redis.isCluster, log);
}

async function checkNode(node: Redis, asCluster: boolean, log: Log): Promise<void> {
  const info = await readInfo(node);
  // Hosted services often forbid CONFIG.
  const config = async (name: string): Promise<string | undefined> =>
    ((await node.config('GET', name).catch(() => [])) as string[])[1];

  const version = info.redis_version ?? '';
  if (Number.parseInt(version, 10) < OLDEST_REDIS) refuse(`is version ${version}: use ${OLDEST_REDIS} or later`);
  if (info.cluster_enabled === '1' && !asCluster) refuse('is a cluster: set EARSHOT_REDIS_CLUSTER=true');
  if (info.role === 'slave') refuse('is a replica: name the primary');
  const policy = info.maxmemory_policy ?? 'noeviction';
  if (policy !== 'noeviction') refuse(`may evict keys (${policy}): set "maxmemory-policy noeviction" on it`);

  // A new ACL user has no channels, and a script that is refused one halfway leaves its first writes in place.
  await node
    .eval("redis.call('PUBLISH', ARGV[1], '')", 0, keys.secretCheck)
    .catch((error) => refuse(`must allow scripts and the channels earshot:* (${messageOf(error)})`));

  const appends = info.aof_enabled === '1';
  if (!appends && (await config('save')) === '') refuse('keeps nothing on disk: set "appendonly yes" on it');
  const syncs = appends ? await config('appendfsync') : 'no';
  if (syncs === undefined)
    log.warn('Redis forbids CONFIG, so Earshot cannot tell whether it syncs every write; "appendfsync always" does');
  else if (syncs !== 'always')
    log.warn('Redis can lose its latest writes in a crash; "appendonly yes" and "appendfsync always" prevent that');
}

/** Marks a new store with its secret, and refuses one that was written with another. */
export async function checkStore(redis: Connection, vault: Vault): Promise<void> {
  const { secretCheck: key } = keys;
  checkSecret(vault, (await redis.get(key)) ?? (await redis.set(key, secretCheckOf(vault), 'NX', 'GET')));
}
