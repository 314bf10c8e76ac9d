import type { CommandRunner } from '../../redis/commands.ts';
import { SHARDS } from '../../redis/keys.ts';
import { rank } from './commands.ts';
import { NEEDS_FIRST } from './types.ts';

interface Ranked {
  id: string;
  score: number;
}

export interface Ranking {
  ids: string[];
  /** How many of all the manager's meetings have a need. */
  needingYou: number;
}

const byRank = (a: Ranked, b: Ranked): number => b.score - a.score || (a.id < b.id ? 1 : -1);

/** The first `count` of a manager's meetings: those that need them, and then by latest activity. */
export async function rankMeetings(
  runner: CommandRunner,
  manager: string,
  count: number,
  onlyNeeding = false,
): Promise<Ranking> {
  const lowestScore = onlyNeeding ? NEEDS_FIRST : 0;
  const readShard = async (shard: number, most: number): Promise<{ top: Ranked[]; needing: number }> => {
    const { result, rows } = await rank(runner, { shard, manager, lowestScore, count: most === Infinity ? -1 : most });
    const top = rows.flatMap((id, index) => (index % 2 === 0 ? { id, score: Number(rows[index + 1]) } : []));
    return { top, needing: result.needing };
  };
  const merge = (shards: { top: Ranked[] }[]): Ranked[] =>
    shards
      .flatMap(({ top }) => top)
      .sort(byRank)
      .slice(0, count);

  // Meetings are spread evenly, so a few times its share is nearly always enough from each shard.
  const share = Math.min(count, 3 * Math.ceil(count / SHARDS.length));
  let shards = await Promise.all(SHARDS.map((shard) => readShard(shard, share)));
  if (share < count) {
    const chosen = new Set(merge(shards));
    shards = await Promise.all(
      shards.map((read, shard) => (chosen.has(read.top[share - 1] as Ranked) ? readShard(shard, count) : read)),
    );
  }
  return {
    ids: merge(shards).map(({ id }) => id),
    needingYou: shards.reduce((sum, { needing }) => sum + needing, 0),
  };
}
