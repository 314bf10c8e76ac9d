import { type AsSeat, meetingCommand, shardCommand } from '../command.ts';
import type { Addressee } from '../messages/commands.ts';
import type { SeatStatus } from '../types.ts';
import type { JoinSnapshot, Snapshot } from '../waiting/snapshot.ts';

interface Joining {
  meeting: string;
  code?: string;
  owner: string;
  user?: string;
  name?: string;
  nameKeys?: readonly string[];
  newSeat: string;
  resume?: string;
  receipt?: string;
  lean?: boolean;
  leanByDefault?: boolean;
  historyBytes: number;
}

interface Leaving extends AsSeat {
  reason: 'left' | 'revoked';
  summary?: string;
  to?: Addressee[];
  close?: boolean;
}

const here = import.meta.url;

export const join = meetingCommand<Joining, JoinSnapshot>(here, 'join');
export const leave = meetingCommand<Leaving, { status: SeatStatus }>(here, 'leave');
export const read = meetingCommand<AsSeat & { after?: number; leanByDefault?: boolean }, Snapshot>(here, 'read');
export const markRead = meetingCommand<AsSeat & { from: number; to: number; isRead: boolean }>(here, 'mark-read');
export const readText = meetingCommand<AsSeat & { message: number; part?: 'agenda' | 'notes' }, { text?: string }>(
  here,
  'read-text',
);
export const listSeats = shardCommand<{ shard: number; owner: string; seats: { meeting: string; seat: string }[] }>(
  here,
  'list-seats',
);
export const rankSeats = shardCommand<
  { shard: number; seats: string[] },
  { lastMessageAt: number[]; hasUnread: boolean[] }
>(here, 'rank-seats');
