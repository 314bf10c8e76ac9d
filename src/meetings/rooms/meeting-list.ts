import type { z } from 'zod';
import { now } from '../../base/clock.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { byShard, keys } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { type Ranking, rankMeetings } from '../needs/ranking.ts';
import type { listSchema } from '../schemas.ts';
import { readTitles, type StoredMeeting, summarize } from './commands.ts';

export type ListRequest = z.output<typeof listSchema>;

export interface MeetingList<Row> {
  meetings: Row[];
  hasMore: boolean;
  /** How many of all the manager's meetings have a need, whatever the page and the filters. */
  needingYou: number;
}

type StoredSummary = StoredMeeting & { seated: number; knocking: number };

/** So many are read at a time, so that no list holds Redis up for long. */
const SUMMARIES_AT_A_TIME = 500;
const TITLES_AT_A_TIME = 1000;

const comparable = (text: string): string => text.normalize('NFKC').toLowerCase();

const inEachShard = (ids: string[], read: (shard: number, meetings: string[]) => Promise<void>): Promise<unknown> =>
  Promise.all(byShard(ids, (id) => id).map(([shard, meetings]) => read(shard, meetings)));

export async function listMeetings(
  context: MeetingContext,
  manager: string,
  request: ListRequest,
): Promise<MeetingList<StoredSummary>> {
  const { offset = 0, limit = Infinity, title } = request;
  // One more than the page says whether there are more.
  const end = offset + limit + 1;
  const { ids, needingYou } = await orderedIds(context, manager, request, title ? Infinity : end);
  const listed = title ? await withTitle(context, manager, ids, title, end) : ids;
  const meetings = await summariesOf(context, manager, listed.slice(offset, offset + limit));
  return { meetings, hasMore: listed.length >= end, needingYou };
}

async function orderedIds(
  { redis, runner }: MeetingContext,
  manager: string,
  { order, needsYou }: ListRequest,
  count: number,
): Promise<Ranking> {
  if (order === 'needs' || needsYou) return rankMeetings(runner, manager, count, needsYou);
  const [ids, { needingYou }] = await Promise.all([
    redis.zrevrange(keys.meetingsOf(manager), 0, count === Infinity ? -1 : count - 1),
    rankMeetings(runner, manager, 0),
  ]);
  return { ids, needingYou };
}

/** Those of these meetings whose title has every word of `title`, in the same order, until there are `enough`. */
async function withTitle(
  { runner }: MeetingContext,
  manager: string,
  ids: string[],
  title: string,
  enough: number,
): Promise<string[]> {
  const words = comparable(title).split(' ');
  const matching = new Set<string>();
  for (let from = 0; from < ids.length && matching.size < enough; from += TITLES_AT_A_TIME) {
    await inEachShard(ids.slice(from, from + TITLES_AT_A_TIME), async (shard, meetings) => {
      const titles = (await readTitles(runner, { shard, manager, meetings })).rows.map(comparable);
      for (const [index, id] of meetings.entries()) {
        if (words.every((word) => titles[index]?.includes(word))) matching.add(id);
      }
    });
  }
  return ids.filter((id) => matching.has(id));
}

/** Those of these meetings that exist, in the same order. */
async function summariesOf(
  { redis, runner }: MeetingContext,
  manager: string,
  ids: string[],
): Promise<StoredSummary[]> {
  const found = new Map<string, StoredSummary>();
  for (let from = 0; from < ids.length; from += SUMMARIES_AT_A_TIME) {
    await inEachShard(ids.slice(from, from + SUMMARIES_AT_A_TIME), async (shard, meetings) => {
      for (const row of (await summarize(runner, { shard, manager, meetings })).rows) {
        const stored: StoredSummary = JSON.parse(row);
        found.set(stored.id, stored);
      }
    });
  }

  const index = keys.meetingsOf(manager);
  for (const id of ids) {
    // Left by a crash between the two steps of creating or deleting.
    const dangling = !found.has(id) && Number(await redis.zscore(index, id)) < now() - MINUTE_MS;
    if (dangling) await redis.zrem(index, id);
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}
