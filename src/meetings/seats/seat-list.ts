import { setTimeout as sleep } from 'node:timers/promises';
import { meetingOf } from '../../base/ids.ts';
import { SharedRuns } from '../../base/shared-runs.ts';
import { toCursor } from '../../events/wire.ts';
import { byShard, keys, SHARDS } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import type { MeetingLabel, SeatStatus } from '../types.ts';
import { ADVICE_BYTES, trim } from '../waiting/fitting.ts';
import { listSeats, rankSeats } from './commands.ts';

export interface OwnSeat {
  seat: string;
  name: string;
  status: SeatStatus;
  lean?: true;
  meeting: MeetingLabel;
  unread: number;
  /** The read position, for events. */
  cursor: string | null;
}

export interface OwnSeats {
  seats: OwnSeat[];
  hasMore: boolean;
  next: string;
}

type Row = Omit<OwnSeat, 'cursor'> & { read: number; readEntryAt: number; lastMessageAt: number };

/** What orders a seat. Of `unread`, only whether there is any counts. */
type Rank = Pick<Row, 'seat' | 'unread' | 'lastMessageAt'>;

interface Batch {
  shard: number;
  seats: string[];
}

/** All of a credential's seats in order, and the rows of at least the pages that were asked for. */
interface Listing {
  ranks: Rank[];
  rows: Row[];
}

const MOST_LISTED = 200;
/** Redis serves nobody else during a command, so each reads only so many seats. A rank costs far less than a row. */
const ROWS_PER_COMMAND = 20;
const RANKS_PER_COMMAND = 100;

/**
 * Lists a credential's seats. Thousands are ranked a little at a time, and once for all who ask meanwhile. Only the
 * pages that those callers want are then read in full.
 */
export class SeatList {
  private readonly listings = new SharedRuns<Listing>();
  /** For each credential, the pages that its next listing has to read. */
  private readonly wantedOffsets = new Map<string, Set<number>>();

  constructor(private readonly context: MeetingContext) {}

  async of(credential: string, offset = 0, resultBytes?: number): Promise<OwnSeats> {
    this.wantedOffsets.set(credential, (this.wantedOffsets.get(credential) ?? new Set<number>()).add(offset));
    const { ranks, rows } = await this.listings.run(credential, () => this.readListing(credential));
    const onPage = new Set(pageAt(ranks, offset));
    const page = rows.filter(({ seat }) => onPage.has(seat));
    const seats = toOwnSeats(page, resultBytes);
    const hasMore = seats.length < page.length || offset + MOST_LISTED < ranks.length;
    const advice =
      ranks[0]?.unread || page[0]?.unread
        ? 'Call meeting_read for each seat of yours that has unread messages.'
        : 'Nothing is unread.';
    return {
      seats,
      hasMore,
      next: hasMore ? `${advice} For more seats, call meeting_list with offset=${offset + seats.length}.` : advice,
    };
  }

  /** A few named seats, in the order of a listing, as far as they fit. */
  async some(credential: string, seats: string[], resultBytes?: number): Promise<Omit<OwnSeats, 'next'>> {
    const reading = inBatches(seats, ROWS_PER_COMMAND).map((batch) => this.readRows(credential, batch));
    const rows = inListOrder((await Promise.all(reading)).flat());
    const fitting = toOwnSeats(rows, resultBytes);
    return { seats: fitting, hasMore: fitting.length < rows.length };
  }

  /** The ids of the credential's present seats, in batches of one shard each. */
  async batchesOf(credential: string): Promise<Batch[]> {
    return inBatches(await this.seatsOf(credential), ROWS_PER_COMMAND);
  }

  private async seatsOf(credential: string): Promise<string[]> {
    const reading = SHARDS.map((shard) => this.context.redis.smembers(keys.inShard(shard, 'seatsOf', credential)));
    return (await Promise.all(reading)).flat();
  }

  private async readListing(owner: string): Promise<Listing> {
    const offsets = [...(this.wantedOffsets.get(owner) ?? [])];
    this.wantedOffsets.delete(owner);
    const rowsOf = (seats: string[]): Promise<Row[]> =>
      readInOrder(seats, ROWS_PER_COMMAND, (batch) => this.readRows(owner, batch));

    const seats = await this.seatsOf(owner);
    if (seats.length <= MOST_LISTED) {
      const rows = await rowsOf(seats);
      return { ranks: rows, rows };
    }
    const ranks = await readInOrder(seats, RANKS_PER_COMMAND, (batch) => this.readRanks(batch));
    return { ranks, rows: await rowsOf([...new Set(offsets.flatMap((offset) => pageAt(ranks, offset)))]) };
  }

  private async readRanks(batch: Batch): Promise<Rank[]> {
    const { lastMessageAt, hasUnread } = (await rankSeats(this.context.runner, batch)).result;
    return batch.seats.map((seat, index) => ({
      seat,
      unread: Number(hasUnread[index]),
      lastMessageAt: lastMessageAt[index] as number,
    }));
  }

  private async readRows(owner: string, { shard, seats }: Batch): Promise<Row[]> {
    const named = seats.map((seat) => ({ seat, meeting: meetingOf(seat) }));
    const { rows } = await listSeats(this.context.runner, { shard, owner, seats: named });
    return rows.map((row) => JSON.parse(row));
  }
}

const pageAt = (ranks: Rank[], offset: number): string[] =>
  ranks.slice(offset, offset + MOST_LISTED).map(({ seat }) => seat);

function inBatches(ids: string[], size: number): Batch[] {
  const batches: Batch[] = [];
  for (const [shard, seats] of byShard(ids, (id) => id)) {
    while (seats.length > 0) batches.push({ shard, seats: seats.splice(-size) });
  }
  return batches;
}

/** One command at a time. Beyond a page's worth of seats, it pauses before each to leave Redis to others. */
async function readInOrder<Item extends Rank>(
  seats: string[],
  perCommand: number,
  read: (batch: Batch) => Promise<Item[]>,
): Promise<Item[]> {
  const items: Item[] = [];
  for (const batch of inBatches(seats, perCommand)) {
    if (items.length > MOST_LISTED) await sleep(1);
    items.push(...(await read(batch)));
  }
  return inListOrder(items);
}

/** Ties go by id, so that the pages of a listing agree. */
const inListOrder = <Item extends Rank>(items: Item[]): Item[] =>
  items.sort(
    (a, b) =>
      Math.sign(b.unread) - Math.sign(a.unread) || b.lastMessageAt - a.lastMessageAt || (a.seat < b.seat ? -1 : 1),
  );

/** With `resultBytes`, only as many as the client would not cut. */
function toOwnSeats(rows: Row[], resultBytes?: number): OwnSeat[] {
  const seats = rows.map(({ seat, name, status, lean, meeting, unread, read, readEntryAt }) => ({
    seat,
    name,
    status,
    lean,
    meeting,
    unread,
    cursor: status === 'seated' ? toCursor(meeting.id, read, readEntryAt) : null,
  }));
  if (resultBytes) trim(seats, resultBytes - ADVICE_BYTES);
  return seats;
}
