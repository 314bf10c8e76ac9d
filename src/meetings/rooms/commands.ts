import { defineCommand } from '../../redis/commands.ts';
import { keys } from '../../redis/keys.ts';
import { type AsManager, MEETINGS, meetingCommand, shardCommand } from '../command.ts';
import type { StoredAttention } from '../needs/types.ts';
import type { MeetingStatus, SeatStatus } from '../types.ts';

export type DoorAction = 'admit' | 'deny' | 'remove';

interface Settings {
  code: string;
  title: string;
  private: boolean;
  askMyAgents: boolean;
  budget?: number;
  /** The credential that made it, if an agent did. */
  creator?: string;
}

export interface StoredMeeting extends Settings, StoredAttention {
  id: string;
  status: MeetingStatus;
  /** Agents' messages since the manager last spoke or resumed. */
  streak: number;
  pausedBy?: 'manager' | 'budget';
  messages: number;
  seq: number;
  createdAt: number;
  lastMessageAt: number;
}

interface SomeMeetings {
  shard: number;
  manager: string;
  meetings: string[];
}

const here = import.meta.url;

export const reserve = defineCommand<AsManager>(MEETINGS, here, 'reserve', ({ manager }) => keys.meetingsOf(manager));
export const create = meetingCommand<
  AsManager & { settings: Settings; agenda: string; receipt?: { key: string; fingerprint: string } },
  { id: string; code: string }
>(here, 'create');
export const describe = meetingCommand<
  AsManager,
  StoredMeeting & { firstUnread?: number; agenda: string; outcome?: string }
>(here, 'describe');
export const summarize = shardCommand<SomeMeetings>(here, 'summarize');
export const readTitles = shardCommand<SomeMeetings>(here, 'read-titles');
export const update = meetingCommand<
  AsManager & { agenda?: string; changes: { [Name in keyof Settings]?: Settings[Name] | null } }
>(here, 'update');
export const setStatus = meetingCommand<AsManager & { status: MeetingStatus; outcome?: string }>(here, 'set-status');
export const answerDoor = meetingCommand<AsManager & { seat: string; action: DoorAction }, { status: SeatStatus }>(
  here,
  'answer-door',
);
export const deleteMeeting = meetingCommand<AsManager>(here, 'delete');
