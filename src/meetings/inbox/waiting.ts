import { inboxIdOf, inboxOfTask, newInboxTaskId, randomId } from '../../base/ids.ts';
import { type Entry, isEntry, type Signal } from '../../events/log/entries.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import { ignoring } from '../../events/refusals.ts';
import type { MeetingContext } from '../context.ts';
import { Refused } from '../refusals.ts';
import { LONGEST_WAIT_SECONDS } from '../schemas.ts';
import { type OwnSeats, SeatList } from '../seats/seat-list.ts';
import type { Agent, Only } from '../types.ts';
import { DOORBELL, type Voice, WAIT_ON_INBOX } from '../waiting/advice.ts';
import type { TaskState } from '../waiting/tasks.ts';
import { deadlineIn } from '../waiting/waiting.ts';
import { type AsOwner, checkWait, type Ending, type StoredTask, startWait, type TaskRequest } from './commands.ts';
import { mayLeaveUnread } from './event-types.ts';
import { asRevoked, type Inboxes } from './inboxes.ts';
import { findUnreadSeats } from './unread-seats.ts';

/** `cancelled` is set on a long poll that a newer wait replaced. */
export type InboxView = OwnSeats & { cancelled?: true };

type Owner = Pick<Agent, 'credential'>;
/** A `wait` hint says that the inbox's wait has changed, to `wait` if it has one. */
type InboxHint = Entry | Signal | { type: 'wait'; wait?: string };

const USUAL_RULE: Only = 'relevant';

const asOwner = ({ credential }: Owner): AsOwner => ({ stream: inboxIdOf(credential), owner: credential });

const listenAgain = (voice: Voice): string =>
  voice === 'chat'
    ? `end your turn once you ${DOORBELL} (if you cannot, call meeting_wait with no seat)`
    : WAIT_ON_INBOX;

function endsWait(hint: InboxHint, only: Only, waitId: string): boolean {
  if (isEntry(hint)) return mayLeaveUnread(hint, only);
  return hint.type === 'wait' ? hint.wait !== waitId : hint.type === 'ended';
}

/** Waits until any of a credential's seats has something unread, as a long poll or as a task. An inbox has one wait. */
export class InboxWaiting {
  private readonly seatList: SeatList;

  constructor(
    private readonly context: MeetingContext,
    private readonly inboxes: Inboxes,
  ) {
    this.seatList = new SeatList(context);
  }

  /** The answer if there is one already. Either way this is now the inbox's one wait. */
  async answerAtOnce(agent: Agent, request: TaskRequest): Promise<InboxView | undefined> {
    await this.inboxes.open(agent);
    await startWait(this.context.runner, { ...asOwner(agent), wait: randomId(12), kind: 'task' }).catch(asRevoked);
    return this.findAnswer(agent, request);
  }

  async longPoll(
    agent: Agent,
    request: TaskRequest & { timeoutSeconds?: number },
    release: Release,
  ): Promise<InboxView> {
    const { runner, wakeups, metrics } = this.context;
    const { only = USUAL_RULE, voice, timeoutSeconds = LONGEST_WAIT_SECONDS } = request;
    const deadline = deadlineIn(timeoutSeconds);
    const waitId = randomId(12);
    const empty = { seats: [], hasMore: false };
    await this.inboxes.open(agent);

    const look = async (): Promise<InboxView | undefined> => {
      const { wait } = (await checkWait(runner, asOwner(agent)).catch(asRevoked)).result;
      if (wait === waitId) return this.findAnswer(agent, request);
      return { ...empty, cancelled: true, next: 'A newer wait with no seat replaced this one, so do not wait again.' };
    };
    const hold = async (watch: Watch): Promise<InboxView> => {
      await startWait(runner, { ...asOwner(agent), wait: waitId, kind: 'long_poll' }).catch(asRevoked);
      let view = await this.findAnswer(agent, request);
      while (!view && (await watch.next(deadline))) view = await watch.outlastingOutage(deadline, look);
      return view ?? { ...empty, next: `Nothing is unread, so ${listenAgain(voice)}.` };
    };
    const matters = (hint: InboxHint): boolean => endsWait(hint, only, waitId);
    return metrics.whileListening('long_poll', wakeups.watching(inboxIdOf(agent.credential), matters, release, hold));
  }

  async create(owner: Owner, task: TaskRequest): Promise<{ id: string; createdAt: number }> {
    const waiting = {
      ...asOwner(owner),
      wait: newInboxTaskId(inboxIdOf(owner.credential)),
      kind: 'task',
      task,
    } as const;
    const { id, createdAt } = (await startWait(this.context.runner, waiting).catch(asRevoked)).result.task;
    return { id, createdAt };
  }

  async check(owner: Owner, taskId: string): Promise<TaskState> {
    const task = await this.load(owner, taskId);
    const view = task.endedAt ? undefined : await this.findAnswer(owner, task);
    return toState(view ? await this.load(owner, taskId, { answer: JSON.stringify(view) }) : task);
  }

  async cancel(owner: Owner, taskId: string): Promise<TaskState> {
    return toState(await this.load(owner, taskId, { cancelled: 'requested' }));
  }

  /** Runs `work` with a watch that is woken whenever the task may have changed. */
  watchingTask<T>(taskId: string, release: Release, work: (watch: Watch) => Promise<T>): Promise<T> {
    const matters = (hint: InboxHint): boolean => endsWait(hint, 'all', taskId);
    return this.context.wakeups.watching(inboxOfTask(taskId), matters, release, work);
  }

  private async load(owner: Owner, task: string, ending?: Ending): Promise<StoredTask> {
    const reply = await checkWait(this.context.runner, { ...asOwner(owner), task, ending }).catch(
      ignoring('no_access'),
    );
    if (!reply?.result.task) throw new Refused('no_task');
    return reply.result.task;
  }

  private async findAnswer(
    { credential }: Owner,
    { only = USUAL_RULE, voice, resultBytes }: TaskRequest,
  ): Promise<InboxView | undefined> {
    const found = await findUnreadSeats(this.context.runner, credential, only);
    const { seats, hasMore } = await this.seatList.some(
      credential,
      found.seats.map(({ seat }) => seat),
      resultBytes,
    );
    if (seats.length === 0) return undefined;
    const next = `Call meeting_read for each of these seats and answer where you have something to add, then ${listenAgain(voice)}.`;
    return { seats, hasMore: hasMore || found.hasMore, next };
  }
}

function toState({ id, createdAt, endedAt, answer, cancelled }: StoredTask): TaskState {
  const times = { id, createdAt, updatedAt: endedAt ?? createdAt };
  if (answer) return { ...times, status: 'completed', view: JSON.parse(answer) };
  return cancelled
    ? { ...times, status: 'cancelled', reason: cancelled }
    : { ...times, status: 'working', quietSince: createdAt };
}
