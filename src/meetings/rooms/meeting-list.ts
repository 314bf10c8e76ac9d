import type { z } from 'zod';
import { now } from '../../base/clock.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { keys, SHARDS, shardOf } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { type Ranking, rankMeetings } from '../needs/ranking.ts';
import type { listSchema } from '../schemas.ts';
import { type StoredMeeting, summarize } from './commands.ts';

export type ListRequest = z.output<typeof listSchema>;

export interface MeetingList<Row> {
  meetings: Row[];
  hasMore: boolean;
  /** How many of all the manager's meetings have a need, whatever the page and the filters. */
  needingYou: number;
}

type StoredSummary = StoredMeeting & { seated: number; knocking: number };

/** So many meetings are read at a time, so that no script holds Redis up for long. */
const BATCH = 500;

const comparable = (text: string): string => text.normalize('NFKC').toLowerCase();

export async function listMeetings(
  context: MeetingContext,
  manager: string,
  request: ListRequest,
): Promise<MeetingList<StoredSummary>> {
  const { offset = 0, limit = Infinity, title } = request;
  // One more than the page says whether there are more.
  const end = offset + limit + 1;
  const { ids, needingYou } = await orderedIds(context, manager, request, title ? Infinity : end);
  if (!title) {
    const meetings = await summariesOf(context, manager, ids.slice(offset, offset + limit));
    return { meetings, hasMore: ids.length >= end, needingYou };
  }

  const words = comparable(title).split(' ');
  const found: StoredSummary[] = [];
  for (let from = 0; from < ids.length && found.length < end; from += BATCH) {
    for (const meeting of await summariesOf(context, manager, ids.slice(from, from + BATCH))) {
      const itsTitle = comparable(meeting.title);
      if (words.every((word) => itsTitle.includes(word))) found.push(meeting);
    }
  }
  return { meetings: found.slice(offset, offset + limit), hasMore: found.length >= end, needingYou };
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

/** Those of these meetings that exist, in the same order. */
async function summariesOf(
  { redis, runner }: MeetingContext,
  manager: string,
  ids: string[],
): Promise<StoredSummary[]> {
  const found = new Map<string, StoredSummary>();
  const summarizeShard = async (shard: number): Promise<void> => {
    const meetings = ids.filter((id) => shardOf(id) === shard);
    if (meetings.length === 0) return;
    for (const row of (await summarize(runner, { shard, manager, meetings })).rows) {
      const stored: StoredSummary = JSON.parse(row);
      found.set(stored.id, stored);
    }
  };
  await Promise.all(SHARDS.map(summarizeShard));

  const index = keys.meetingsOf(manager);
  for (const id of ids) {
    // Left by a crash between the two steps of creating or deleting.
    const dangling = !found.has(id) && Number(await redis.zscore(index, id)) < now() - MINUTE_MS;
    if (dangling) await redis.zrem(index, id);
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}
