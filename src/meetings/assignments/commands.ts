import { type AsManager, type AsSeat, meetingCommand } from '../command.ts';
import type { Receipt, Speaker } from '../messages/commands.ts';
import type { NotesPage } from '../notes/types.ts';
import type { StoredAssignment } from './stored.ts';
import type { ManagerAction, TextName, WorkAction } from './types.ts';

/** A request of the credential `owner`, which has to be that of the assignment's asker. */
export interface AsAsker {
  meeting: string;
  assignment: number;
  task: string;
  owner: string;
}

/** From a client that polls the assignment as an MCP Task. */
export interface Watching {
  watchedUntil?: number;
  showsForms?: boolean;
}

interface Assigning extends Watching, Receipt {
  taskPrefix?: string;
  title: string;
  text?: string;
  toKeys?: readonly string[];
  maxMinutes?: number;
}

export interface Step extends Receipt {
  assignment: number;
  action: WorkAction | ManagerAction | 'dismiss';
  text?: string;
  question?: number;
  texts: readonly TextName[];
}

export type Obstacle =
  | 'ended'
  | 'owned_by_another'
  | 'unclaimed'
  | 'offered'
  | 'parked'
  | 'no_question'
  | 'other_question'
  | 'own_question'
  | 'not_asker';

const here = import.meta.url;

export const assign = meetingCommand<Speaker & Assigning, { assignment?: StoredAssignment; names?: string[] }>(
  here,
  'assign',
);
export const takeStep = meetingCommand<
  (Speaker | AsAsker) & Step,
  { assignment: StoredAssignment; lean?: boolean; obstacle?: Obstacle }
>(here, 'take-step');
export const checkTask = meetingCommand<AsAsker & Watching, { assignment: StoredAssignment }>(here, 'check-task');
export const readBriefing = meetingCommand<
  AsSeat,
  { notes: NotesPage; assignments: StoredAssignment[]; lean?: boolean }
>(here, 'read-briefing');
export const fireTimer = meetingCommand<{ meeting: string; assignment: number }>(here, 'fire-timer');
export const list = meetingCommand<
  AsManager & { after: number; most: number; unfinished?: boolean; texts: readonly TextName[] },
  { assignments: StoredAssignment[]; hasMore: boolean }
>(here, 'list');
