import { setTimeout as sleep } from 'node:timers/promises';
import { meetingOf } from '../../base/ids.ts';
import { SharedRuns } from '../../base/shared-runs.ts';
import { toCursor } from '../../events/wire.ts';
import { byShard, keys, SHARDS } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import type { MeetingLabel, SeatStatus } from '../types.ts';
import { ADVICE_BYTES, trim } from '../waiting/fitting.ts';
import { listSeats } from './commands.ts';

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

const MOST_LISTED = 200;
/** Redis serves nobody else during a command, so each reads only so many seats. */
const SEATS_PER_COMMAND = 20;

/** Lists a credential's seats. One with thousands is read a little at a time, and once for all who ask meanwhile. */
export class SeatList {
  private readonly listings = new SharedRuns<Row[]>();

  constructor(private readonly context: MeetingContext) {}

  async of(credential: string, offset = 0, resultBytes?: number): Promise<OwnSeats> {
    const rows = await this.listings.run(credential, async () => inListOrder(await this.readAll(credential)));
    const seats = toOwnSeats(rows.slice(offset, offset + MOST_LISTED), resultBytes);
    const end = offset + seats.length;
    const hasMore = end < rows.length;
    const advice = rows[0]?.unread
      ? 'Call meeting_read for each seat of yours that has unread messages.'
      : 'Nothing is unread.';
    return {
      seats,
      hasMore,
      next: hasMore ? `${advice} For more seats, call meeting_list with offset=${end}.` : advice,
    };
  }

  /** A few named seats, in the order of a listing, as far as they fit. */
  async some(credential: string, seats: string[], resultBytes?: number): Promise<Omit<OwnSeats, 'next'>> {
    const reading = byShard(seats, (seat) => seat).map(([shard, some]) => this.read(credential, shard, some));
    const rows = inListOrder((await Promise.all(reading)).flat());
    const fitting = toOwnSeats(rows, resultBytes);
    return { seats: fitting, hasMore: fitting.length < rows.length };
  }

  /** The ids of the credential's present seats, in batches of one shard each. */
  async batchesOf(credential: string): Promise<{ shard: number; seats: string[] }[]> {
    const inShard = async (shard: number): Promise<{ shard: number; seats: string[] }[]> => {
      const seats = await this.context.redis.smembers(keys.inShard(shard, 'seatsOf', credential));
      const batches = [];
      while (seats.length > 0) batches.push({ shard, seats: seats.splice(-SEATS_PER_COMMAND) });
      return batches;
    };
    return (await Promise.all(SHARDS.map(inShard))).flat();
  }

  private async readAll(owner: string): Promise<Row[]> {
    const rows: Row[] = [];
    for (const { shard, seats } of await this.batchesOf(owner)) {
      if (rows.length > MOST_LISTED) await sleep(1);
      rows.push(...(await this.read(owner, shard, seats)));
    }
    return rows;
  }

  private async read(owner: string, shard: number, seats: string[]): Promise<Row[]> {
    const named = seats.map((seat) => ({ seat, meeting: meetingOf(seat) }));
    const { rows } = await listSeats(this.context.runner, { shard, owner, seats: named });
    return rows.map((row) => JSON.parse(row));
  }
}

/** Ties go by id, so that the pages of a listing agree. */
const inListOrder = (rows: Row[]): Row[] =>
  rows.sort(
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
