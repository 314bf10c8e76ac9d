import { type AsSeat, type AsTask, meetingCommand } from '../command.ts';
import type { Only, SentNote } from '../types.ts';
import type { Snapshot } from './snapshot.ts';
import type { Reader } from './views.ts';

export interface WaitingAt extends AsSeat {
  after: number;
  only?: Only;
  leanByDefault?: boolean;
}

export interface TaskRequest extends Pick<Reader, 'voice' | 'resultBytes'> {
  after: number;
  only?: Only;
  /** The message of the send that went on to this wait. */
  sent?: SentNote;
  /** Whether the client can put a question to its user. */
  canAsk: boolean;
}

export interface StoredTask extends TaskRequest {
  id: string;
  createdAt: number;
  endedAt?: number;
  /** The view as JSON, less what `stored-answer.ts` keeps elsewhere. */
  answer?: string;
  /** The view's `Showing` as JSON. A task that ended in storage format 1 has none. */
  showing?: string;
  cancelled?: 'replaced' | 'requested';
}

export type Question = { kind: 'knock'; seat: string; name: string } | { kind: 'budget' };

export interface EndedTask {
  task: StoredTask;
  sharedPart?: string;
}

interface CheckedTask extends EndedTask {
  working?: undefined;
  /** Only a task that has not ended has one. */
  snapshot?: Snapshot;
  questions?: Record<string, Question>;
}

/** The usual answer to a poll, kept small. */
interface QuietTask {
  working: { createdAt: number; quietSince: number };
  questions?: undefined;
}

const here = import.meta.url;

export const startWait = meetingCommand<WaitingAt & { wait: string; kind: 'long_poll' | 'task' }, Snapshot>(
  here,
  'start-wait',
);
export const checkWait = meetingCommand<WaitingAt & { timedOut: boolean }, Snapshot>(here, 'check-wait');
export const createTask = meetingCommand<AsSeat & { task: TaskRequest & { id: string } }, { task: StoredTask }>(
  here,
  'create-task',
);
export const checkTask = meetingCommand<AsTask, CheckedTask | QuietTask>(here, 'check-task');
export const completeTask = meetingCommand<
  AsTask & { answer: string; showing: string; sharedPart?: string; through: number },
  EndedTask
>(here, 'complete-task');
export const cancelTask = meetingCommand<AsTask, EndedTask>(here, 'cancel-task');
export const markAnswered = meetingCommand<AsSeat & { question: string }>(here, 'mark-answered');
