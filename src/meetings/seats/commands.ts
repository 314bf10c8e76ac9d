import { type AsSeat, meetingCommand, shardCommand } from '../command.ts';
import type { SeatStatus } from '../types.ts';
import type { Snapshot } from '../waiting/views.ts';

interface Joining {
  meeting: string;
  code: string;
  owner: string;
  user?: string;
  name: string;
  nameKeys: readonly string[];
  newSeat: string;
  resume?: string;
  receipt?: string;
}

const here = import.meta.url;

export const join = meetingCommand<Joining, Snapshot & { seat: string }>(here, 'join');
export const leave = meetingCommand<AsSeat & { reason: 'left' | 'revoked' }, { status: SeatStatus }>(here, 'leave');
export const read = meetingCommand<AsSeat & { after?: number }, Snapshot>(here, 'read');
export const markRead = meetingCommand<AsSeat & { to: number }>(here, 'mark-read');
export const listSeats = shardCommand<{ shard: number; owner: string; seats: { meeting: string; seat: string }[] }>(
  here,
  'list-seats',
);
