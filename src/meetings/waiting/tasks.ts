import { meetingOf, newTaskId, seatOf, TASK_ID } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import type { MeetingContext } from '../context.ts';
import { endsWait, type Hint } from '../messages/entries.ts';
import { ignoring, Refused } from '../refusals.ts';
import type { Meetings } from '../rooms/meetings.ts';
import type { Reply } from '../scripts.ts';
import type { Agent, Only, View } from '../types.ts';
import type { Voice } from './advice.ts';
import type { Snapshot } from './views.ts';
import type { Waiting } from './waiting.ts';

export interface NewTask {
  seat: string;
  after: number;
  only?: Only;
  voice: Voice;
  /** Whether the client can put a question to its user. */
  canAsk: boolean;
}

export type Question = { kind: 'knock'; seat: string; name: string } | { kind: 'budget' };

export type TaskState = { id: string; createdAt: number; updatedAt: number } & (
  | { status: 'working'; quietSince: number }
  | { status: 'input_required'; quietSince: number; title: string; questions: Record<string, Question> }
  | { status: 'completed'; view: View }
  | { status: 'cancelled'; reason: 'replaced' | 'requested' }
);

interface StoredTask extends Omit<NewTask, 'seat'> {
  id: string;
  createdAt: number;
  endedAt?: number;
  /** The view as JSON, less its messages, which the log keeps. */
  answer?: string;
  cancelled?: 'replaced' | 'requested';
}

interface Checked {
  task: StoredTask;
  snapshot?: Snapshot;
  questions?: Record<string, Question>;
}

type Owner = Pick<Agent, 'credential'>;

/** A wait that outlives its request: a small record, checked against the log whenever its owner asks. */
export class Tasks {
  constructor(
    private readonly context: MeetingContext,
    private readonly waiting: Waiting,
    private readonly meetings: Meetings,
  ) {}

  async create(owner: Owner, { seat, ...task }: NewTask): Promise<{ id: string; createdAt: number }> {
    const id = newTaskId(seat);
    const { task: stored } = (
      await this.context.scripts.asOwner<Checked>('create-task', owner, seat, { task: { ...task, id } })
    ).result;
    return { id, createdAt: stored.createdAt };
  }

  async check(owner: Owner, taskId: string): Promise<TaskState> {
    const { result, rows } = await this.run('check-task', owner, taskId, {});
    const { task, snapshot, questions = {} } = result;
    if (!snapshot) return this.ended(task);
    const { id, createdAt } = task;
    const { quietSince, title } = snapshot;
    const asked = Object.values(questions);
    const updatedAt = Math.max(createdAt, quietSince);
    // A knock never keeps a seat from hearing. During a budget pause there is no hurry: no agent may answer.
    if (snapshot.ready ? asked.some(({ kind }) => kind === 'budget') : asked.length > 0)
      return { id, createdAt, updatedAt, status: 'input_required', quietSince, title, questions };
    if (!snapshot.ready) return { id, createdAt, updatedAt, status: 'working', quietSince };

    const view = await this.waiting.answer(seatOf(id), { result: snapshot, rows }, task.voice);
    const answer = JSON.stringify({ ...view, messages: [] });
    const stored = (await this.run('end-task', owner, id, { answer })).result.task;
    return this.ended(stored, stored.answer === answer ? view : undefined);
  }

  /** Calls `check` again at each wake-up, until it is no longer working or the deadline has passed. */
  hold<State extends { status?: unknown }>(
    taskId: string,
    deadline: number,
    release: Release,
    check: () => Promise<State>,
  ): Promise<State> {
    if (!TASK_ID.test(taskId)) return check();
    const seat = seatOf(taskId);
    const matters = (hint: Hint): boolean =>
      endsWait(hint, seat, 'all', taskId) || (hint.type === 'participant' && hint.change === 'knocked');
    const hold = async (watch: Watch): Promise<State> => {
      let state = await check();
      while (state.status === 'working' && (await watch.next(deadline))) state = await watch.patiently(deadline, check);
      return state;
    };
    return this.context.metrics.whileListening(
      'task',
      this.context.wakeups.watching(meetingOf(taskId), matters, release, hold),
    );
  }

  async cancel(owner: Owner, taskId: string): Promise<TaskState> {
    return this.ended((await this.run('end-task', owner, taskId, {})).result.task);
  }

  /** Acts on the person's answers: yes, no, or `undefined` to leave the matter to the page. */
  async answer(
    agent: Agent,
    taskId: string,
    answerTo: (questionKey: string) => { yes?: boolean } | undefined,
  ): Promise<void> {
    const { questions = {} } = (await this.run('check-task', agent, taskId, {})).result;
    // A task has questions only when its owner's user manages the meeting.
    const manager = agent.user as string;
    const meetingId = meetingOf(taskId);
    const answers = Object.entries(questions).map(([key, question]) => ({ key, question, answer: answerTo(key) }));
    for (const { key, question, answer } of answers) {
      if (!answer) continue;
      if (question.kind === 'budget' && answer.yes) await this.meetings.setStatus(manager, meetingId, 'open');
      if (question.kind === 'knock' && answer.yes !== undefined) {
        await this.meetings
          .answerDoor(manager, meetingId, question.seat, answer.yes ? 'admit' : 'deny')
          .catch(ignoring('not_knocking'));
      }
      await this.run('mark-answered', agent, taskId, { question: key });
    }
  }

  private run(script: string, owner: Owner, taskId: string, args: Record<string, unknown>): Promise<Reply<Checked>> {
    if (!TASK_ID.test(taskId)) return Promise.reject(new Refused('no_task'));
    return this.context.scripts.asOwner(script, owner, seatOf(taskId), { ...args, task: taskId });
  }

  private async ended(task: StoredTask, knownView?: View): Promise<TaskState> {
    const times = { id: task.id, createdAt: task.createdAt, updatedAt: task.endedAt ?? task.createdAt };
    if (!task.answer) return { ...times, status: 'cancelled', reason: task.cancelled ?? 'requested' };
    const view: View = knownView ?? JSON.parse(task.answer);
    if (!knownView) {
      const stretch = { from: task.after, head: view.after, entries: [] };
      view.messages = (await this.context.meetingLog.collect(view.meeting.id, stretch, Infinity, view.seat)).messages;
    }
    return { ...times, status: 'completed', view };
  }
}
