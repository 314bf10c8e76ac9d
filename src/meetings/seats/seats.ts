import type { z } from 'zod';
import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { linkCodeIn, meetingOf, newSeatId } from '../../base/ids.ts';
import { DAY_MS } from '../../base/time.ts';
import { keys, SHARDS, shardOf } from '../../redis/keys.ts';
import { briefingFor } from '../assignments/briefing.ts';
import { asSeat, meetingOfSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import { deleteInboxOf } from '../inbox/inboxes.ts';
import { address } from '../messages/addressing.ts';
import { ignoring, Refused } from '../refusals.ts';
import type { Farewell, joinSchema, ReadRequest } from '../schemas.ts';
import type { Agent, MeetingLabel, SeatStatus, View } from '../types.ts';
import { deliverView } from '../waiting/deliver-view.ts';
import type { Reader } from '../waiting/views.ts';
import { join, leave, read } from './commands.ts';
import { nameKeys } from './names.ts';
import { type Piece, readPiece } from './pieces.ts';
import { type OwnSeats, SeatList } from './seat-list.ts';

export type JoinView = View & { seat: string; cursor: string | null };

/** The latest messages that a join shows take this much at most, so that they fit in one view. */
const HISTORY_BYTES = 20_000;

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
  async join(agent: Agent | undefined, request: z.output<typeof joinSchema>, reader: Reader): Promise<JoinView> {
    const { link, name, lean } = request;
    const resume = request.seat ?? agent?.seat;
    if (!resume && !(link && name)) {
      throw new EarshotError(
        'invalid_argument',
        `${link ? 'name' : 'link'}: is required, unless you pass a seat that you have already. meeting_list shows those.`,
      );
    }
    const { id, code } = link ? await this.resolveLink(link) : { id: meetingOfSeat(resume as string), code: undefined };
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
      name,
      nameKeys: name ? nameKeys(name) : undefined,
      lean,
      leanByDefault: reader.leanByDefault,
      historyBytes: reader.resultBytes ? reader.resultBytes / 3 : HISTORY_BYTES,
      resume: resume?.toWellFormed(),
      newSeat,
      // The name is part of it: two agents that share a credential may well both pick the key "1".
      receipt: request.idempotencyKey && sha256(JSON.stringify([joiner.credential, name, request.idempotencyKey])),
    });
    const { seat, seatStatus } = reply.result;
    const caller = asSeat(joiner, seat);
    const briefing = seatStatus === 'seated' ? await briefingFor(this.context.runner, caller) : undefined;
    const view = await deliverView(this.context, caller, reply, reader, { call: 'join', briefing });
    const cursor = view.status === 'seated' ? await this.context.meetingLog.cursorAt(id, view.after) : null;
    return { ...view, seat, cursor };
  }

  async read(agent: Agent, { seat, after, message, offset }: ReadRequest, reader: Reader): Promise<View | Piece> {
    const { runner } = this.context;
    const caller = asSeat(agent, seat);
    if (message !== undefined) return readPiece(runner, caller, { message, offset }, reader);
    const reply = await read(runner, { ...caller, after, leanByDefault: reader.leanByDefault });
    return deliverView(this.context, caller, reply, reader, { call: after === undefined ? 'unread' : 'read' });
  }

  async leave(
    agent: Agent,
    seat: string,
    { summary, close }: Farewell,
  ): Promise<{ seat: string; status: SeatStatus; next: string }> {
    const { runner, capacity } = this.context;
    const caller = asSeat(agent, seat);
    if (summary) await capacity.admit(summary);
    // A repeat finds the seat gone, and has nobody to address.
    const addressing = summary ? await address(runner, caller, [], summary).catch(ignoring('seat_left')) : undefined;
    const { result } = await leave(runner, { ...caller, reason: 'left', summary, to: addressing?.to, close });
    return { seat, status: result.status, next: 'You are out of the meeting, so do not wait again.' };
  }

  list({ credential }: Agent, offset: number | undefined, { resultBytes }: Reader): Promise<OwnSeats> {
    return this.seatList.of(credential, offset, resultBytes);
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
}
