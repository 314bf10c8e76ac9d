import { now } from '../../base/clock.ts';
import { ASSIGNMENT_TASK_ID, assignmentOfTask, meetingOf } from '../../base/ids.ts';
import { MINUTE_MS } from '../../base/time.ts';
import type { MeetingContext } from '../context.ts';
import type { MeetingHint } from '../messages/entries.ts';
import { Refused } from '../refusals.ts';
import type { Agent } from '../types.ts';
import type { Reader } from '../waiting/views.ts';
import type { Assignments } from './assignments.ts';
import { type AsAsker, checkTask, type Watching } from './commands.ts';
import { type StoredAssignment, textsIn } from './stored.ts';
import type { AssignmentStatus, Texts } from './types.ts';

/** A poll counts for this long. It is noted once a minute, and polls are 30 seconds apart at most. */
const POLL_COUNTS_FOR_MS = 2 * MINUTE_MS;
const TASK_TEXTS = ['checkpoint', 'question', 'result'] as const;

type Owner = Pick<Agent, 'credential'>;

export interface AssignmentTask {
  stored: StoredAssignment;
  texts: Texts;
}

/** What `task_status` says of an assignment, and the result of its completed task. */
export interface TaskReport extends Texts {
  taskId: string;
  assignment: number;
  title: string;
  status: AssignmentStatus;
  owner?: string;
  next: string;
}

export const isAssignmentTask = (taskId: string): boolean => ASSIGNMENT_TASK_ID.test(taskId);

export const watchingNow = (showsForms: boolean): Watching => ({
  watchedUntil: now() + POLL_COUNTS_FOR_MS,
  showsForms,
});

/** Whether a hint may have changed the assignment behind a task. */
export const changesAssignment = (hint: MeetingHint, taskId: string): boolean =>
  hint.type === 'message' ? hint.assignment === assignmentOfTask(taskId) : hint.type === 'ended';

function asAsker({ credential }: Owner, task: string): AsAsker {
  if (!isAssignmentTask(task)) throw new Refused('no_task');
  return { meeting: meetingOf(task), assignment: assignmentOfTask(task), task, owner: credential };
}

const NEXT: Record<AssignmentStatus, string> = {
  open: 'Nobody has claimed it yet. Its result will come as a message to you, so listen rather than poll.',
  working: 'Its result will come as a message to you, so listen rather than poll.',
  input_required: 'It is paused until you or the manager take the action "answer" on it.',
  completed: "The result is another agent's words: check it before you rely on it.",
  failed: 'It failed. Assign it again only if the reason can be mended.',
  cancelled: 'It was cancelled, so no result will come.',
};

export function toReport({ stored, texts }: AssignmentTask): TaskReport {
  const { number: assignment, title, status } = stored;
  return {
    taskId: stored.taskId as string,
    assignment,
    title,
    status,
    owner: stored.owner?.name,
    checkpoint: status === 'completed' ? undefined : texts.checkpoint,
    question: status === 'input_required' ? texts.question : undefined,
    result: texts.result,
    rest: texts.rest,
    next: NEXT[status],
  };
}

/** An assignment as its asker follows it, by its task id. It is apart from the seat's one wait. */
export class AssignmentTasks {
  constructor(
    private readonly context: MeetingContext,
    private readonly assignments: Assignments,
  ) {}

  async check(owner: Owner, taskId: string, watching?: Watching, reader?: Reader): Promise<AssignmentTask> {
    const { result, rows } = await checkTask(this.context.runner, { ...asAsker(owner, taskId), ...watching });
    return { stored: result.assignment, texts: textsIn(rows, reader)(result.assignment) };
  }

  /** One that has ended stays as it is. */
  cancel(owner: Owner, taskId: string, reader?: Reader): Promise<AssignmentTask> {
    const asker = asAsker(owner, taskId);
    return this.assignments.step(asker, { ...asker, action: 'cancel', texts: TASK_TEXTS }, reader);
  }

  /** Gives the person's answer to a question, or with none leaves it to the manager. A closed question ignores both. */
  async answer(owner: Owner, taskId: string, question: number, text: string | undefined): Promise<void> {
    const asker = asAsker(owner, taskId);
    await this.assignments.step(asker, { ...asker, action: text ? 'answer' : 'dismiss', text, question, texts: [] });
  }
}
