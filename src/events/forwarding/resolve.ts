import { iso } from '../../base/time.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import { byShard } from '../../redis/keys.ts';
import { shardCommand } from '../command.ts';
import { type Entry, parseStored } from '../log/entries.ts';
import type { Pointer, PointerEntry } from './pointers.ts';

/** A pointer with the entry that it names. As an event it has its own place, and that entry's time. */
export interface Resolved extends PointerEntry {
  source: Entry;
}

const readPointed = shardCommand<{
  shard: number;
  owner: string;
  pointers: Pick<Pointer, 'stream' | 'follower' | 'sourceSeq'>[];
}>(import.meta.url, 'read-pointed');

/** Access is checked here, at the last moment. A pointer to what the credential may no longer read is left out. */
export async function resolve(runner: CommandRunner, owner: string, pointers: PointerEntry[]): Promise<Resolved[]> {
  const inShard = async ([shard, some]: [number, PointerEntry[]]): Promise<Resolved[]> => {
    const places = some.map(({ stream, follower, sourceSeq }) => ({ stream, follower, sourceSeq }));
    const { rows } = await readPointed(runner, { shard, owner, pointers: places });
    return some.flatMap((pointer, index) => {
      const source = rows[index] ? parseStored(rows[index]) : undefined;
      // After a restore, another entry may have the `seq`.
      if (source?.id !== pointer.sourceId) return [];
      // One entry can be forwarded for two followers, and a subscriber drops repeats by id.
      return { ...pointer, id: `${source.id}_${pointer.follower.slice(-8)}`, timestamp: iso(source.at), source };
    });
  };
  const resolved = await Promise.all(byShard(pointers, ({ stream }) => stream).map(inShard));
  return resolved.flat().sort((a, b) => a.seq - b.seq);
}
