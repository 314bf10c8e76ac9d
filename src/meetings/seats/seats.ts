import type { z } from 'zod';
import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { linkCodeIn, meetingOf, newSeatId } from '../../base/ids.ts';
import { DAY_MS } from '../../base/time.ts';
import type { Reply } from '../../redis/commands.ts';
import { keys, SHARDS, shardOf } from '../../redis/keys.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import { deleteInboxOf } from '../inbox/inboxes.ts';
import { ignoring, Refused } from '../refusals.ts';
import type { joinSchema } from '../schemas.ts';
import type { Agent, MeetingLabel, SeatStatus, View } from '../types.ts';
import type { Voice } from '../waiting/advice.ts';
import { messagesOf, type Snapshot, toView } from '../waiting/views.ts';
import { join, leave, markRead, read } from './commands.ts';
import { nameKeys } from './names.ts';
import { type OwnSeats, SeatList } from './seat-list.ts';

export type JoinView = View & { cursor: string | null };

export interface Invitation {
  title: string;
  private: boolean;
  status: MeetingLabel['status'];
  /** Absent for a private meeting. */
  agenda?: string;
}

export const guestOf = (seat: string): Agent & { seat: string } => ({ credential: `guest_${seat}`, seat });

/** Taking, reading from and giving up a seat. */
export class Seats {
  private readonly seatList: SeatList;

  constructor(private readonly context: MeetingContext) {
    this.seatList = new SeatList(context);
  }

  /** What anyone who has the link may know, and for the page, whose meeting it is. */
  async invitation(link: string): Promise<{ id: string; code: string; manager: string; invitation: Invitation }> {
    const { id, code } = await this.resolveLink(link);
    const [state, agenda] = await this.context.redis.hmget(keys.inMeeting(id, 'record'), 'state', 'agenda');
    if (!state || typeof agenda !== 'string') throw new Refused('no_link');
    const { title, status, manager, private: isPrivate } = JSON.parse(state);
    return { id, code, manager, invitation: { title, status, private: isPrivate, ...(!isPrivate && { agenda }) } };
  }

  /** Without an agent, the joiner is a new guest. */
  async join(agent: Agent | undefined, request: z.output<typeof joinSchema>, voice: Voice): Promise<JoinView> {
    const { id, code } = await this.resolveLink(request.link);
    const resume = request.seat ?? agent?.seat;
    if (agent?.seat && (resume !== agent.seat || meetingOf(agent.seat) !== id)) {
      throw new EarshotError('forbidden', 'A seat token is good for its own seat only. POST <link>/join for another.');
    }
    if (!resume) await this.context.capacity.admit();
    const newSeat = newSeatId(id);
    const joiner = agent ?? guestOf(newSeat);
    const reply = await join(this.context.runner, {
      meeting: id,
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
    });
    const view = await this.viewAndMarkRead(joiner, reply.result.seat, reply, voice);
    const cursor = view.status === 'seated' ? await this.context.meetingLog.cursorAt(id, view.after) : null;
    return { ...view, cursor };
  }

  async read(agent: Agent, seat: string, after: number | undefined, voice: Voice): Promise<View> {
    return this.viewAndMarkRead(agent, seat, await read(this.context.runner, { ...asSeat(agent, seat), after }), voice);
  }

  async leave(agent: Agent, seat: string): Promise<{ seat: string; status: SeatStatus; next: string }> {
    const { result } = await leave(this.context.runner, { ...asSeat(agent, seat), reason: 'left' });
    return { seat, status: result.status, next: 'You are out of the meeting, so do not wait again.' };
  }

  list({ credential }: Agent): Promise<OwnSeats> {
    return this.seatList.of(credential);
  }

  /** Ends the inbox and every seat of a revoked credential. Safe to repeat. */
  async endAllOf(credential: string): Promise<void> {
    const { redis, runner } = this.context;
    // First, so that a join that is already on its way cannot add a seat afterwards.
    await Promise.all(SHARDS.map((shard) => redis.set(keys.inShard(shard, 'revoked', credential), 1, 'PX', DAY_MS)));
    await deleteInboxOf(this.context, credential);
    const end = (seat: string): Promise<unknown> =>
      leave(runner, { ...asSeat({ credential }, seat), reason: 'revoked' }).catch(ignoring('no_seat'));
    for (const { seats } of await this.seatList.batchesOf(credential)) await Promise.all(seats.map(end));
  }

  async resolveLink(link: string): Promise<{ id: string; code: string }> {
    const code = linkCodeIn(link);
    const id = code && (await this.context.redis.get(keys.inShard(shardOf(code), 'link', code)));
    if (!id) throw new Refused('no_link');
    return { id, code };
  }

  /** What a join or a read returns counts as read. */
  private async viewAndMarkRead(agent: Agent, seat: string, reply: Reply<Snapshot>, voice: Voice): Promise<View> {
    const page = await messagesOf(this.context.meetingLog, seat, reply, { own: true });
    if (page.after > reply.result.read) await markRead(this.context.runner, { ...asSeat(agent, seat), to: page.after });
    return toView(seat, reply.result, page, voice);
  }
}
