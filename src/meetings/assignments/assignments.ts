import type { z } from 'zod';
import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { newAssignmentTaskPrefix } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Timers } from '../../events/delivery/timers.ts';
import { asList } from '../../redis/commands.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import type { Receipt, Speaker } from '../messages/commands.ts';
import { Refused } from '../refusals.ts';
import { nameKeys } from '../seats/names.ts';
import type { Agent } from '../types.ts';
import type { Voice } from '../waiting/advice.ts';
import type { Reader } from '../waiting/views.ts';
import { adviceAfterAssigning, adviceAfterStep, explainObstacle } from './advice.ts';
import {
  type AsAsker,
  assign,
  fireTimer,
  list,
  type Obstacle,
  type Step,
  takeStep,
  type Watching,
} from './commands.ts';
import {
  type AssignRequest,
  type assignmentListSchema,
  DEFAULT_MAX_MINUTES,
  type ManagerStep,
  type WorkRequest,
} from './schemas.ts';
import { type StoredAssignment, textsIn, toDetail } from './stored.ts';
import {
  type AssignmentDetail,
  type AssignmentPage,
  type AssignmentStatus,
  type ManagerAction,
  TEXT_NAMES,
  type Texts,
} from './types.ts';

/** As `timerOf` in assignment-changes.lua names it. */
const TIMER_KIND = 'assignment';
const PAGE_ASSIGNMENTS = 100;

interface Stepped {
  stored: StoredAssignment;
  texts: Texts;
  lean?: boolean;
  obstacle?: Obstacle;
}

interface WorkResult extends Omit<Texts, 'checkpoint'> {
  assignment: number;
  status: AssignmentStatus;
  owner: string | null;
  title?: string;
  checkpoint?: string | null;
  next: string;
}

/** Keys are apart from those of sends, since an agent may well number both from 1. */
function receiptOf(speaker: Speaker, kind: string, key: string | undefined, request: unknown[]): Receipt {
  if (!key) return {};
  return {
    receipt: sha256(JSON.stringify(['seat' in speaker ? speaker.seat : 'manager', kind, key])),
    fingerprint: sha256(JSON.stringify(request)),
  };
}

/** Hands out work, and takes the steps of those who ask for it, do it and manage it. */
export class Assignments {
  constructor(
    private readonly context: MeetingContext,
    private readonly timers: Timers,
  ) {
    timers.handle(TIMER_KIND, (subject) => {
      const [meeting = '', assignment] = subject.split('.');
      return fireTimer(context.runner, { meeting, assignment: Number(assignment) });
    });
  }

  async assignAsAgent(
    agent: Agent,
    seat: string,
    request: AssignRequest,
    voice: Voice,
    watching?: Watching,
  ): Promise<{ assignment: number; taskId: string; next: string }> {
    const { number, taskId } = await this.assign(asSeat(agent, seat), request, watching);
    return { assignment: number, taskId: taskId as string, next: adviceAfterAssigning(voice) };
  }

  async assignAsManager(manager: string, meeting: string, request: AssignRequest): Promise<AssignmentDetail> {
    return this.describe(manager, meeting, (await this.assign({ meeting, manager }, request)).number);
  }

  /** A claim returns all that a successor needs to carry on. */
  async work(agent: Agent, seat: string, request: WorkRequest, reader: Reader): Promise<WorkResult> {
    const { assignment, action, text, idempotencyKey } = request;
    const speaker = asSeat(agent, seat);
    const isClaim = action === 'claim';
    const { stored, texts, lean } = await this.stepOrExplain(
      speaker,
      {
        assignment,
        action,
        text,
        texts: isClaim ? TEXT_NAMES : ['checkpoint'],
        ...receiptOf(speaker, 'step', idempotencyKey, [assignment, action, text]),
      },
      reader,
    );
    return {
      assignment,
      status: stored.status,
      owner: stored.owner?.name ?? null,
      ...(isClaim && { title: stored.title }),
      // A model has no need to read its own checkpoint back.
      ...((isClaim || !lean) && { checkpoint: null, ...texts }),
      next: adviceAfterStep(stored, seat, action, reader.voice),
    };
  }

  async manage(
    manager: string,
    meeting: string,
    assignment: number,
    action: ManagerAction,
    { text, questionSeq: question, idempotencyKey }: ManagerStep,
  ): Promise<AssignmentDetail> {
    const speaker = { meeting, manager };
    const receipt = receiptOf(speaker, 'step', idempotencyKey, [assignment, action, text]);
    const step = { assignment, action, text, question, texts: TEXT_NAMES, ...receipt };
    const { stored, texts } = await this.stepOrExplain(speaker, step);
    return toDetail(stored, texts);
  }

  /** Oldest first, a page at a time. */
  async list(
    manager: string,
    meeting: string,
    { after = 0, unfinished }: z.output<typeof assignmentListSchema>,
    most = PAGE_ASSIGNMENTS,
  ): Promise<AssignmentPage> {
    const request = { meeting, manager, after: Math.min(after, LIMITS.logMessages), most, unfinished };
    const { result, rows } = await list(this.context.runner, { ...request, texts: TEXT_NAMES });
    const textsOf = textsIn(rows);
    const assignments = asList(result.assignments).map((stored) => toDetail(stored, textsOf(stored)));
    return { assignments, after: assignments.at(-1)?.assignment ?? after, hasMore: result.hasMore };
  }

  /** All of them, in pages that are never empty. */
  async *pages(manager: string, meeting: string): AsyncGenerator<AssignmentDetail[]> {
    for (let after = 0, hasMore = true; hasMore; ) {
      const page = await this.list(manager, meeting, { after });
      if (page.assignments.length > 0) yield page.assignments;
      ({ after, hasMore } = page);
    }
  }

  async describe(manager: string, meeting: string, assignment: number): Promise<AssignmentDetail> {
    const [detail] = (await this.list(manager, meeting, { after: assignment - 1 }, 1)).assignments;
    if (!detail) throw new Refused('no_assignment');
    return detail;
  }

  /** Takes a step, or says what stood in its way. */
  async step(actor: Speaker | AsAsker, step: Step, reader?: Reader): Promise<Stepped> {
    const { runner, capacity } = this.context;
    if (step.text || step.action === 'claim') await capacity.admit(step.text);
    const { result, rows } = await takeStep(runner, { ...actor, ...step });
    const { assignment: stored, lean, obstacle } = result;
    if (stored.timerAt) this.timers.arm(`${TIMER_KIND}.${actor.meeting}.${stored.number}`, stored.timerAt);
    return { stored, texts: textsIn(rows, reader)(stored), lean, obstacle };
  }

  private async stepOrExplain(actor: Speaker, step: Step, reader?: Reader): Promise<Stepped> {
    const stepped = await this.step(actor, step, reader);
    if (stepped.obstacle) throw explainObstacle(stepped.obstacle, stepped.stored);
    return stepped;
  }

  private async assign(asker: Speaker, request: AssignRequest, watching?: Watching): Promise<StoredAssignment> {
    const { title, text, maxMinutes = DEFAULT_MAX_MINUTES, idempotencyKey } = request;
    const to = request.to?.slice(0, 2 * LIMITS.nameChars).toWellFormed();
    const toKeys = to === undefined || nameKeys(to)[0] === nameKeys('all')[0] ? undefined : nameKeys(to);
    await this.context.capacity.admit(title + (text ?? ''));
    const { result } = await assign(this.context.runner, {
      ...asker,
      ...watching,
      ...receiptOf(asker, 'assign', idempotencyKey, [title, text, to, maxMinutes]),
      taskPrefix: newAssignmentTaskPrefix(asker.meeting),
      title,
      text,
      toKeys,
      maxMinutes: maxMinutes ?? undefined,
    });
    if (result.assignment) return result.assignment;
    const names = asList(result.names).join(', ') || 'none yet';
    throw new EarshotError(
      'invalid_argument',
      `to: no seated agent is called "${to}". The names are: ${names}. Leave it out to let anyone claim the work.`,
    );
  }
}
