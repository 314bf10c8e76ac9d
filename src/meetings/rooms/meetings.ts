import type { z } from 'zod';
import { sha256 } from '../../base/crypto.ts';
import { newLinkCode, newMeetingId } from '../../base/ids.ts';
import { iso } from '../../base/time.ts';
import { keys } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { markRead } from '../needs/commands.ts';
import { type Attention, attentionOf } from '../needs/types.ts';
import { Refused } from '../refusals.ts';
import { DEFAULT_BUDGET, type meetingChangesSchema, type newMeetingSchema } from '../schemas.ts';
import type { MeetingDetail, MeetingStatus, MeetingSummary, SeatDetail, SeatStatus } from '../types.ts';
import {
  answerDoor,
  create,
  type DoorAction,
  deleteMeeting,
  describe,
  reserve,
  type StoredMeeting,
  setStatus,
  update,
} from './commands.ts';
import { type ListRequest, listMeetings, type MeetingList } from './meeting-list.ts';

interface SeatRow extends Pick<SeatDetail, 'id' | 'name' | 'status' | 'read' | 'unread' | 'earlier' | 'endedBy'> {
  lean?: boolean;
  owner: string;
  user?: string;
  joinedAt: number;
  seenAt: number;
  /** Each way in which it is listening, with the time until which it is. */
  listeningBy: Record<string, number>;
}

/** What a manager does with meetings. Each method takes the manager's user id, and checks it. */
export class Meetings {
  constructor(
    private readonly context: MeetingContext,
    private readonly publicUrl: string,
  ) {}

  linkOf(code: string): string {
    return `${this.publicUrl}/m/${code}`;
  }

  async create(
    manager: string,
    request: z.output<typeof newMeetingSchema>,
    creator?: string,
  ): Promise<{ id: string; link: string }> {
    const { redis, runner, capacity } = this.context;
    const { title, agenda = '', budget = DEFAULT_BUDGET, askMyAgents = false, idempotencyKey } = request;
    await capacity.admit(agenda);
    const chosen = { title, private: request.private ?? false, budget: budget ?? undefined, askMyAgents };
    const receipt = idempotencyKey
      ? {
          key: sha256(JSON.stringify([manager, idempotencyKey])),
          fingerprint: sha256(JSON.stringify([chosen, agenda])),
        }
      : undefined;
    // Requests with one key go to one shard, where a single script can tell a repeat from the first.
    const meeting = newMeetingId(receipt?.key);
    const unlist = (): Promise<number> => redis.zrem(keys.meetingsOf(manager), meeting);
    // The manager's list is in another cluster slot. It goes first, so that no meeting can exist unlisted.
    await reserve(runner, { meeting, manager });
    const settings = { ...chosen, creator, code: newLinkCode(meeting) };
    const { result } = await create(runner, { meeting, manager, settings, agenda, receipt }).catch(async (error) => {
      if (error instanceof Refused) await unlist();
      throw error;
    });
    if (result.id !== meeting) await unlist();
    return { id: result.id, link: this.linkOf(result.code) };
  }

  async list(manager: string, request: ListRequest): Promise<MeetingList<MeetingSummary>> {
    const list = await listMeetings(this.context, manager, request);
    const meetings = list.meetings.map((row) => ({ ...this.facts(row), seated: row.seated, knocking: row.knocking }));
    return { ...list, meetings };
  }

  async markRead(manager: string, meeting: string, after: number): Promise<Attention> {
    return attentionOf((await markRead(this.context.runner, { meeting, manager, after })).result);
  }

  async describe(manager: string, meeting: string): Promise<MeetingDetail> {
    const { result, rows } = await describe(this.context.runner, { meeting, manager });
    const seats = rows.map((row): SeatRow => JSON.parse(row)).sort((a, b) => a.joinedAt - b.joinedAt);
    return {
      ...this.facts(result),
      firstUnread: result.firstUnread ?? null,
      agenda: result.agenda,
      outcome: result.outcome ?? null,
      seats: seats.map(toSeatDetail),
    };
  }

  async update(
    manager: string,
    meeting: string,
    { agenda, ...changes }: z.output<typeof meetingChangesSchema>,
  ): Promise<void> {
    if (agenda) await this.context.capacity.admit(agenda);
    await update(this.context.runner, { meeting, manager, agenda, changes });
  }

  async replaceLink(manager: string, meeting: string): Promise<{ id: string; link: string }> {
    const code = newLinkCode(meeting);
    await update(this.context.runner, { meeting, manager, changes: { code } });
    return { id: meeting, link: this.linkOf(code) };
  }

  async setStatus(manager: string, meeting: string, status: MeetingStatus, outcome?: string): Promise<void> {
    await setStatus(this.context.runner, { meeting, manager, status, outcome });
  }

  async answerDoor(
    manager: string,
    meeting: string,
    seat: string,
    action: DoorAction,
  ): Promise<{ id: string; status: SeatStatus }> {
    const { result } = await answerDoor(this.context.runner, { meeting, manager, seat, action });
    return { id: seat, status: result.status };
  }

  async delete(manager: string, meeting: string): Promise<void> {
    await deleteMeeting(this.context.runner, { meeting, manager });
    await this.context.redis.zrem(keys.meetingsOf(manager), meeting);
  }

  private facts(stored: StoredMeeting): Omit<MeetingDetail, 'firstUnread' | 'agenda' | 'outcome' | 'seats'> {
    return {
      id: stored.id,
      title: stored.title,
      status: stored.status,
      link: this.linkOf(stored.code),
      private: stored.private,
      askMyAgents: stored.askMyAgents,
      budget: stored.budget ?? null,
      budgetUsed: stored.streak,
      pausedBy: stored.pausedBy ?? null,
      messageCount: stored.messages,
      head: stored.seq,
      createdAt: iso(stored.createdAt),
      lastMessageAt: iso(stored.lastMessageAt),
      ...attentionOf(stored),
    };
  }
}

function toSeatDetail({ id, name, status, read, unread, endedBy, ...seat }: SeatRow): SeatDetail {
  const listeningBy = Object.keys(seat.listeningBy).sort() as SeatDetail['listeningBy'];
  return {
    id,
    name,
    status,
    guest: !seat.user,
    credential: seat.user ? seat.owner : null,
    endedBy,
    listening: listeningBy.length > 0,
    listeningBy,
    lastSeenAt: iso(seat.seenAt),
    read,
    unread,
    earlier: seat.earlier,
    lean: seat.lean ?? false,
  };
}
