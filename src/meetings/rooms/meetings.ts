import type { z } from 'zod';
import { newLinkCode, newMeetingId } from '../../base/ids.ts';
import { iso, MINUTE_MS } from '../../base/time.ts';
import { keys, SHARDS, shardOf } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { DEFAULT_BUDGET, type listSchema, type meetingChangesSchema, type newMeetingSchema } from '../schemas.ts';
import type { ListeningKind, MeetingDetail, MeetingStatus, MeetingSummary, SeatDetail, SeatStatus } from '../types.ts';

type DoorAction = 'admit' | 'deny' | 'remove';

interface StoredMeeting {
  id: string;
  code: string;
  title: string;
  status: MeetingStatus;
  private: boolean;
  askMyAgents: boolean;
  budget?: number;
  streak: number;
  pausedBy?: 'manager' | 'budget';
  messages: number;
  seq: number;
  createdAt: number;
  lastMessageAt: number;
}

interface StoredSeat extends Pick<SeatDetail, 'id' | 'name' | 'status' | 'read' | 'unread'> {
  user?: string;
  joinedAt: number;
  seenAt: number;
  pull?: ListeningKind;
  pullUntil?: number;
  streams: Record<string, number>;
  lanes: Record<string, { kind: ListeningKind; expiresAt?: number; suspended?: boolean }>;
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

  async create(manager: string, request: z.output<typeof newMeetingSchema>): Promise<{ id: string; link: string }> {
    const { title, agenda = '', budget = DEFAULT_BUDGET, askMyAgents = false } = request;
    const id = newMeetingId();
    const code = newLinkCode(id);
    // The index is in another cluster slot. It goes first, so that no meeting can exist unlisted.
    await this.context.scripts.onKey('reserve', keys.meetingsOf(manager), { id });
    const meeting = {
      id,
      code,
      manager,
      title,
      private: request.private ?? false,
      budget: budget ?? undefined,
      askMyAgents,
    };
    await this.context.scripts.onMeeting('create', id, { meeting, agenda });
    return { id, link: this.linkOf(code) };
  }

  /** Newest first. */
  async list(
    manager: string,
    { offset = 0, limit }: z.output<typeof listSchema>,
  ): Promise<{ meetings: MeetingSummary[]; hasMore: boolean }> {
    const index = keys.meetingsOf(manager);
    const ids = await this.context.redis.zrevrange(index, offset, limit === undefined ? -1 : offset + limit);
    const hasMore = ids.splice(limit ?? ids.length).length > 0;
    const found = new Map<string, MeetingSummary>();
    const summarize = async (shard: number): Promise<void> => {
      const inShard = ids.filter((id) => shardOf(id) === shard);
      if (inShard.length === 0) return;
      for (const row of (await this.context.scripts.onKey('summarize', keys.shard(shard), { manager, ids: inShard }))
        .rows) {
        const stored = JSON.parse(row);
        found.set(stored.id, { ...this.facts(stored), seated: stored.seated, knocking: stored.knocking });
      }
    };
    await Promise.all(SHARDS.map(summarize));
    for (const id of ids) {
      // Left by a crash between the two steps of creating or deleting.
      const dangling = !found.has(id) && Number(await this.context.redis.zscore(index, id)) < Date.now() - MINUTE_MS;
      if (dangling) await this.context.redis.zrem(index, id);
    }
    return { meetings: ids.flatMap((id) => found.get(id) ?? []), hasMore };
  }

  async describe(manager: string, id: string): Promise<MeetingDetail> {
    const { result, rows } = await this.context.scripts.onMeeting<StoredMeeting & { agenda: string }>('describe', id, {
      manager,
    });
    const seats = rows.map((row): StoredSeat => JSON.parse(row)).sort((a, b) => a.joinedAt - b.joinedAt);
    return { ...this.facts(result), agenda: result.agenda, seats: seats.map(seatDetail) };
  }

  async update(
    manager: string,
    id: string,
    { agenda, ...changes }: z.output<typeof meetingChangesSchema>,
  ): Promise<void> {
    await this.context.scripts.onMeeting('update', id, { manager, agenda, changes });
  }

  async replaceLink(manager: string, id: string): Promise<{ id: string; link: string }> {
    const code = newLinkCode(id);
    await this.context.scripts.onMeeting('update', id, { manager, changes: { code } });
    return { id, link: this.linkOf(code) };
  }

  async setStatus(manager: string, id: string, status: MeetingStatus): Promise<void> {
    await this.context.scripts.onMeeting('set-status', id, { manager, status });
  }

  async answerDoor(
    manager: string,
    id: string,
    seat: string,
    action: DoorAction,
  ): Promise<{ id: string; status: SeatStatus }> {
    const { result } = await this.context.scripts.onMeeting<{ status: SeatStatus }>('door', id, {
      manager,
      seat,
      action,
    });
    return { id: seat, status: result.status };
  }

  async delete(manager: string, id: string): Promise<void> {
    await this.context.scripts.onMeeting('delete', id, { manager });
    await this.context.redis.zrem(keys.meetingsOf(manager), id);
  }

  private facts(stored: StoredMeeting): Omit<MeetingDetail, 'agenda' | 'seats'> {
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
    };
  }
}

function seatDetail({ id, name, status, read, unread, ...seat }: StoredSeat): SeatDetail {
  const now = Date.now();
  const kinds = new Set<ListeningKind>();
  for (const lane of Object.values(seat.lanes))
    if (!lane.suspended && (lane.expiresAt ?? Infinity) > now) kinds.add(lane.kind);
  if (Object.values(seat.streams).some((lapsesAt) => lapsesAt > now)) kinds.add('stream');
  if (seat.pull && (seat.pullUntil ?? 0) > now) kinds.add(seat.pull);
  return {
    id,
    name,
    status,
    guest: !seat.user,
    listening: kinds.size > 0,
    listeningBy: [...kinds],
    lastSeenAt: iso(seat.seenAt),
    read,
    unread,
  };
}
