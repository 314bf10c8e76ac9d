import { Cluster } from 'ioredis';
import { SetupError } from '../../../base/errors.ts';
import type { Connection } from '../../connection.ts';
import { loadScript } from '../../script.ts';
import { checkSecret } from '../../secret-check.ts';
import { type Step, type StepContext, scanKeys } from '../step.ts';
import { MEETING_KEY, meetingMover } from './meeting.ts';
import { recomputeNameKeys } from './name-keys.ts';

const OLD_ROOT = 'earshot:1:';
const NEW_ROOT = 'earshot:';

/** Jobs, leases and counts of the last minute. Workers make them again from the due sets. */
const DISPOSABLE = /^earshot:1:(\{jobs\}:|\{s\d+\}:(holder:|probe$)|quota:|workers$|last-sweep$)/;
/** Sorted sets whose members are the names of other keys. */
const PENDING_INDEX = /^earshot:1:\{oauth\}:pending:[^:]+$/;

const newKeyOf = (key: string): string => NEW_ROOT + key.slice(OLD_ROOT.length);

/**
 * Moves every key from under `earshot:1:` to under `earshot:`. Format 1 never looks at the format again once it runs,
 * so this is what stops a process that was cut off during the migration: it finds no token and no meeting.
 */
export const toFormat2: Step = {
  async check({ redis, vault }) {
    checkSecret(vault, (await redis.get('earshot:1:secret-check')) ?? (await redis.get('earshot:secret-check')));
    const running = await countFormat1Processes(redis);
    if (running > 0) {
      throw new SetupError(
        `The store must be migrated, but an older Earshot is still connected to it (processes: ${running}). Stop them all, and start this one again.`,
      );
    }
  },

  async run(context) {
    const moveKey = keyMover(context);
    const moveMeeting = meetingMover(context.redis);
    const moveKeys = (keys: string[]): Promise<unknown> => Promise.all(keys.map(moveKey));
    // One at a time, since a full meeting keeps Redis busy for a good part of the lock's life.
    const moveMeetings = async (keys: string[]): Promise<void> => {
      for (const key of keys) {
        await moveMeeting(key);
        await context.renewLock();
      }
    };

    // Tokens go first, so that an old process that comes back half-way can start nothing new.
    await moveAll(context, `${OLD_ROOT}{accounts}:*`, () => true, moveKeys);
    await moveAll(context, `${OLD_ROOT}{s*}:meeting:*`, (key) => MEETING_KEY.test(key), moveMeetings);
    await moveAll(context, `${OLD_ROOT}*`, (key) => !DISPOSABLE.test(key), moveKeys);
    for await (const keys of scanKeys(context, `${OLD_ROOT}*`)) {
      await Promise.all(keys.filter((key) => DISPOSABLE.test(key)).map((key) => context.redis.unlink(key)));
    }
    await recomputeNameKeys(context);
  },
};

/** Each one listens for revocations, on whichever node of a cluster it chose. */
async function countFormat1Processes(redis: Connection): Promise<number> {
  const nodes = redis instanceof Cluster ? redis.nodes().filter(({ status }) => status === 'ready') : [redis];
  const replies = await Promise.all(nodes.map((node) => node.pubsub('NUMSUB', 'earshot:1:{accounts}:revocations')));
  return replies.reduce((sum, [, count]) => sum + Number(count), 0);
}

/** A scan can miss keys whose cluster slot is moving, so it is repeated until it finds nothing. */
async function moveAll(
  context: StepContext,
  match: string,
  isWanted: (key: string) => boolean,
  move: (keys: string[]) => Promise<unknown>,
): Promise<void> {
  let found: number;
  do {
    found = 0;
    for await (const keys of scanKeys(context, match)) {
      const wanted = keys.filter(isWanted);
      found += wanted.length;
      await move(wanted);
    }
  } while (found > 0);
}

/** Moves a key with its expiry. If the new key exists, it stands: the old one is a late write of an old process. */
function keyMover({ redis }: StepContext): (key: string) => Promise<unknown> {
  const rename = loadScript(redis, new URL('lua/rename-key.lua', import.meta.url));
  const renameIndex = loadScript(redis, new URL('lua/rename-pending-index.lua', import.meta.url));
  return (key) => {
    if (!key.includes('{')) return moveString(redis, key);
    return (PENDING_INDEX.test(key) ? renameIndex : rename)(key, newKeyOf(key));
  };
}

/** A key with no hash tag changes its cluster slot with its name, so it is copied. All such keys hold strings. */
async function moveString(redis: Connection, key: string): Promise<void> {
  const [expiresAt, value] = await Promise.all([redis.pexpiretime(key), redis.get(key)]);
  if (value !== null) {
    await redis.call('SET', newKeyOf(key), value, 'NX', ...(expiresAt > 0 ? ['PXAT', expiresAt] : []));
  }
  await redis.del(key);
}
