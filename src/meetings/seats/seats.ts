import type { z } from 'zod';
import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { linkCodeIn, meetingOf, newSeatId } from '../../base/ids.ts';
import { DAY_MS } from '../../base/time.ts';
import { keys, SHARDS, shardOf } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { toCursor } from '../listening/event-types.ts';
import { ignoring, Refused } from '../refusals.ts';
import type { joinSchema } from '../schemas.ts';
import type { Reply } from '../scripts.ts';
import type { Agent, MeetingLabel, SeatStatus, View } from '../types.ts';
import type { Voice } from '../waiting/advice.ts';
import { messagesOf, type Snapshot, toView } from '../waiting/views.ts';
import { nameKeys } from './names.ts';

export type JoinView = View & { cursor: string | null };

export interface OwnSeat {
  seat: string;
  name: string;
  status: SeatStatus;
  meeting: MeetingLabel;
  unread: number;
  /** The read position, for events. */
  cursor: string | null;
}

export interface Invitation {
  title: string;
  private: boolean;
  status: MeetingLabel['status'];
  /** Absent for a private meeting. */
  agenda?: string;
}

const MOST_LISTED = 200;
const SEATS_PER_SCRIPT = 200;

export const guestOf = (seat: string): Agent & { seat: string } => ({ credential: `guest_${seat}`, seat });

const cursorFor = (status: SeatStatus, meetingId: string, position: number): string | null =>
  status === 'seated' ? toCursor(meetingId, position) : null;

/** Taking, reading from and giving up a seat. */
export class Seats {
  constructor(private readonly context: MeetingContext) {}

  /** What anyone who has the link may know, and for the page, whose meeting it is. */
  async invitation(link: string): Promise<{ id: string; code: string; manager: string; invitation: Invitation }> {
    const { id, code } = await this.follow(link);
    const [state, agenda] = await this.context.redis.hmget(keys.meeting(id), 'state', 'agenda');
    if (!state || typeof agenda !== 'string') throw new Refused('no_link');
    const { title, status, manager, private: isPrivate } = JSON.parse(state);
    return { id, code, manager, invitation: { title, status, private: isPrivate, ...(!isPrivate && { agenda }) } };
  }

  /** Without an agent, the joiner is a new guest. */
  async join(agent: Agent | undefined, request: z.output<typeof joinSchema>, voice: Voice): Promise<JoinView> {
    const { id, code } = await this.follow(request.link);
    const resume = request.seat ?? agent?.seat;
    if (agent?.seat && (resume !== agent.seat || meetingOf(agent.seat) !== id)) {
      throw new EarshotError('forbidden', 'A seat token is good for its own seat only. POST <link>/join for another.');
    }
    const newSeat = newSeatId(id);
    const joiner = agent ?? guestOf(newSeat);
    const reply = await this.context.scripts.onMeeting<Snapshot & { seat: string }>('join', id, {
      code,
      owner: joiner.credential,
      user: joiner.user,
      name: request.name,
      nameKeys: nameKeys(request.name),
      resume: resume?.toWellFormed(),
      newSeat,
      // The name is part of it: two agents that share a credential may well both pick the key "1".
      receipt:
        request.idempotencyKey && sha256(JSON.stringify([joiner.credential, request.name, request.idempotencyKey])),
      withAgenda: true,
    });
    const view = await this.handOver(joiner, reply.result.seat, reply, voice);
    return { ...view, cursor: cursorFor(view.status, id, view.after) };
  }

  async read(agent: Agent, seat: string, after: number | undefined, voice: Voice): Promise<View> {
    const reply = await this.context.scripts.asOwner<Snapshot>('look', agent, seat, {
      after,
      acknowledge: true,
      want: 'view',
    });
    return this.handOver(agent, seat, reply, voice);
  }

  async leave(agent: Agent, seat: string): Promise<{ seat: string; status: SeatStatus; next: string }> {
    const { result } = await this.context.scripts.asOwner<{ status: SeatStatus }>('leave', agent, seat, {
      reason: 'left',
    });
    return { seat, status: result.status, next: 'You are out of the meeting, so do not wait again.' };
  }

  async list({ credential }: Agent): Promise<{ seats: OwnSeat[]; hasMore: boolean; next: string }> {
    const found: (Omit<OwnSeat, 'cursor'> & { read: number; lastMessageAt: number })[] = [];
    await this.eachBatchOf(credential, async (shard, batch) => {
      const seats = batch.map((seat) => ({ seat, meeting: meetingOf(seat) }));
      const { rows } = await this.context.scripts.onKey('list-seats', keys.shard(shard), { owner: credential, seats });
      found.push(...rows.map((row) => JSON.parse(row)));
    });
    found.sort((a, b) => Math.sign(b.unread) - Math.sign(a.unread) || b.lastMessageAt - a.lastMessageAt);
    return {
      seats: found.slice(0, MOST_LISTED).map(({ seat, name, status, meeting, unread, read }) => ({
        seat,
        name,
        status,
        meeting,
        unread,
        cursor: cursorFor(status, meeting.id, read),
      })),
      hasMore: found.length > MOST_LISTED,
      next: found[0]?.unread
        ? 'Call meeting_read for each seat of yours that has unread messages.'
        : 'Nothing is unread.',
    };
  }

  /** Ends every seat of a revoked credential. Safe to repeat. */
  async endAllOf(credential: string): Promise<void> {
    const { redis, scripts } = this.context;
    // First, so that a join that is already on its way cannot add a seat afterwards.
    await Promise.all(SHARDS.map((shard) => redis.set(keys.inShard(shard, 'revoked', credential), 1, 'PX', DAY_MS)));
    await this.eachBatchOf(credential, (_, batch) =>
      Promise.all(
        batch.map((seat) =>
          scripts.asOwner('leave', { credential }, seat, { reason: 'revoked' }).catch(ignoring('no_seat')),
        ),
      ),
    );
  }

  private async eachBatchOf(
    credential: string,
    work: (shard: number, seats: string[]) => Promise<unknown>,
  ): Promise<void> {
    const inShard = async (shard: number): Promise<void> => {
      const seats = await this.context.redis.smembers(keys.inShard(shard, 'seatsOf', credential));
      while (seats.length > 0) await work(shard, seats.splice(-SEATS_PER_SCRIPT));
    };
    await Promise.all(SHARDS.map(inShard));
  }

  private async follow(link: string): Promise<{ id: string; code: string }> {
    const code = linkCodeIn(link);
    const id = code && (await this.context.redis.get(keys.inShard(shardOf(code), 'link', code)));
    if (!id) throw new Refused('no_link');
    return { id, code };
  }

  /** What a join or a read returns counts as read. */
  private async handOver(agent: Agent, seat: string, reply: Reply<Snapshot>, voice: Voice): Promise<View> {
    const page = await messagesOf(this.context.meetingLog, seat, reply, { own: true });
    if (page.after > reply.result.read)
      await this.context.scripts.asOwner('mark-read', agent, seat, { to: page.after });
    return toView(seat, reply.result, page, voice);
  }
}
