import { keys, SHARDS } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { readPresence, sharePresence } from './commands.ts';

const MOST_PER_SHARD = 50;

/**
 * For the sweep: copies how each changed inbox is listened to into every shard, where a send or a view can see that its
 * seats are listening. An inbox stays listed as changed until that is done, so a crash only delays it.
 */
export async function shareInboxPresence({ redis, runner }: MeetingContext): Promise<void> {
  const share = async (stream: string): Promise<void> => {
    const { owner, presence } = (await readPresence(runner, { stream })).result;
    if (!presence) return;
    await Promise.all(SHARDS.map((shard) => sharePresence(runner, { shard, owner, presence })));
    await readPresence(runner, { stream, shared: presence });
  };
  const shareFrom = async (shard: number): Promise<void> => {
    for (const stream of await redis.srandmember(keys.inShard(shard, 'changedFollowers'), MOST_PER_SHARD))
      await share(stream);
  };
  await Promise.all(SHARDS.map(shareFrom));
}
