import { INBOX_TASK_ID, meetingOf, newTaskId, seatOf, TASK_ID } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import { changesAssignment, isAssignmentTask } from '../assignments/tasks.ts';
import { asSeat, asTask } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import type { InboxView, InboxWaiting } from '../inbox/waiting.ts';
import { endsWait, type MeetingHint } from '../messages/entries.ts';
import { unreadStretch } from '../messages/log.ts';
import { ignoring } from '../refusals.ts';
import type { Meetings } from '../rooms/meetings.ts';
import type { Agent, View } from '../types.ts';
import {
  cancelTask,
  checkTask,
  completeTask,
  createTask,
  type EndedTask,
  markAnswered,
  type Question,
  type TaskRequest,
} from './commands.ts';
import { type Showing, show } from './showing.ts';
import { fromStoredAnswer, toStoredAnswer } from './stored-answer.ts';
import { composeView } from './views.ts';

export interface NewTask extends TaskRequest {
  seat: string;
}

/** A wait with no seat. */
export type NewInboxTask = Pick<TaskRequest, 'only' | 'voice' | 'resultBytes'>;

export type TaskState = { id: string; createdAt: number; updatedAt: number } & (
  | { status: 'working'; quietSince: number }
  | { status: 'input_required'; quietSince: number; title: string; questions: Record<string, Question> }
  | { status: 'completed'; view: View | InboxView }
  | { status: 'cancelled'; reason: 'replaced' | 'requested' }
);

type Owner = Pick<Agent, 'credential'>;

/**
 * A wait that outlives its request: a small record, checked against the log whenever its owner asks.
 * One with no seat is stored with the credential's inbox.
 */
export class Tasks {
  constructor(
    private readonly context: MeetingContext,
    private readonly meetings: Meetings,
    private readonly inbox: InboxWaiting,
  ) {}

  async create(owner: Owner, task: NewTask | NewInboxTask): Promise<{ id: string; createdAt: number }> {
    if (!('seat' in task)) return this.inbox.create(owner, task);
    const { seat, ...request } = task;
    const id = newTaskId(seat);
    const { result } = await createTask(this.context.runner, { ...asSeat(owner, seat), task: { ...request, id } });
    return { id, createdAt: result.task.createdAt };
  }

  async check(owner: Owner, taskId: string): Promise<TaskState> {
    if (INBOX_TASK_ID.test(taskId)) return this.inbox.check(owner, taskId);
    const caller = asTask(owner, taskId);
    const { result, rows } = await checkTask(this.context.runner, caller);
    if (result.working) {
      const { createdAt, quietSince } = result.working;
      return { id: taskId, createdAt, updatedAt: Math.max(createdAt, quietSince), status: 'working', quietSince };
    }
    const { task, snapshot, questions = {} } = result;
    if (!snapshot) return this.ended(result);

    const { id, createdAt } = task;
    const { quietSince, title } = snapshot;
    const asked = Object.values(questions);
    const updatedAt = Math.max(createdAt, quietSince);
    // A knock never keeps a seat from hearing. During a budget pause there is no hurry: no agent may answer.
    if (!snapshot.ready || asked.some(({ kind }) => kind === 'budget'))
      return { id, createdAt, updatedAt, status: 'input_required', quietSince, title, questions };

    const { meetingLog, runner } = this.context;
    const occasion = { call: 'wait', sent: task.sent } as const;
    const { view, showing } = await composeView(meetingLog, caller.seat, { result: snapshot, rows }, task, occasion);
    const stored = { ...toStoredAnswer(view), showing: JSON.stringify(showing) };
    const ended = (await completeTask(runner, { ...caller, ...stored, through: view.after })).result;
    const endedHere =
      ended.task.answer === stored.answer &&
      ended.task.showing === stored.showing &&
      ended.sharedPart === stored.sharedPart;
    return this.ended(ended, endedHere ? view : undefined);
  }

  /** Calls `check` again at each hint, until it is no longer working or the deadline has passed. */
  hold<State extends { status?: unknown }>(
    taskId: string,
    deadline: number,
    release: Release,
    check: () => Promise<State>,
  ): Promise<State> {
    const hold = async (watch: Watch): Promise<State> => {
      let state = await check();
      while (state.status === 'working' && (await watch.next(deadline)))
        state = await watch.outlastingOutage(deadline, check);
      return state;
    };
    const { metrics, wakeups } = this.context;
    if (INBOX_TASK_ID.test(taskId))
      return metrics.whileListening('task', this.inbox.watchingTask(taskId, release, hold));
    const holdInMeeting = (matters: (hint: MeetingHint) => boolean): Promise<State> =>
      metrics.whileListening('task', wakeups.watching(meetingOf(taskId), matters, release, hold));
    if (isAssignmentTask(taskId)) return holdInMeeting((hint) => changesAssignment(hint, taskId));
    if (!TASK_ID.test(taskId)) return check();
    const seat = seatOf(taskId);
    return holdInMeeting(
      (hint) => endsWait(hint, seat, 'all', taskId) || (hint.type === 'participant' && hint.change === 'knocked'),
    );
  }

  async cancel(owner: Owner, taskId: string): Promise<TaskState> {
    if (INBOX_TASK_ID.test(taskId)) return this.inbox.cancel(owner, taskId);
    return this.ended((await cancelTask(this.context.runner, asTask(owner, taskId))).result);
  }

  /** Acts on the person's answers: yes, no, or `undefined` to leave the matter to the page. */
  async answer(
    agent: Agent,
    taskId: string,
    answerTo: (questionKey: string) => { yes?: boolean } | undefined,
  ): Promise<void> {
    // It asks nothing, so there is only its existence to check.
    if (INBOX_TASK_ID.test(taskId)) return void (await this.inbox.check(agent, taskId));
    const caller = asTask(agent, taskId);
    const { questions = {} } = (await checkTask(this.context.runner, caller)).result;
    // A task has questions only when its owner's user manages the meeting.
    const manager = agent.user as string;
    const answers = Object.entries(questions).map(([key, question]) => ({ key, question, answer: answerTo(key) }));
    for (const { key, question, answer } of answers) {
      if (!answer) continue;
      if (question.kind === 'budget' && answer.yes) await this.meetings.setStatus(manager, caller.meeting, 'open');
      if (question.kind === 'knock' && answer.yes !== undefined) {
        await this.meetings
          .answerDoor(manager, caller.meeting, question.seat, answer.yes ? 'admit' : 'deny')
          .catch(ignoring('not_knocking'));
      }
      await markAnswered(this.context.runner, { ...caller, question: key });
    }
  }

  private async ended({ task, sharedPart }: EndedTask, knownView?: View): Promise<TaskState> {
    const times = { id: task.id, createdAt: task.createdAt, updatedAt: task.endedAt ?? task.createdAt };
    if (!task.answer) return { ...times, status: 'cancelled', reason: task.cancelled ?? 'requested' };
    const view = knownView ?? fromStoredAnswer({ answer: task.answer, sharedPart });
    if (!knownView) {
      const stretch = unreadStretch(task.after, view.after);
      const seat = seatOf(task.id);
      const showing: Showing = task.showing ? JSON.parse(task.showing) : { voice: task.voice, lean: false };
      const page = await this.context.meetingLog.collectAs(meetingOf(seat), stretch, Infinity, seat, (entry) => [
        show(entry, seat, showing),
        0,
      ]);
      view.messages = page.messages;
    }
    return { ...times, status: 'completed', view };
  }
}
