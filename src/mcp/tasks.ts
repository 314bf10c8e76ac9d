import { TASKS_EXTENSION_ID } from '@modelcontextprotocol/core/ext/tasks';
import { type InputResponses, type McpServer, ProtocolErrorCode } from '@modelcontextprotocol/server';
import {
  type DetailedTask,
  type TaskAccess,
  type TaskStore,
  TasksExtension,
} from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import { now } from '../base/clock.ts';
import { iso } from '../base/time.ts';
import { validate } from '../base/validate.ts';
import type { Services } from '../http/services.ts';
import { isAssignmentTask, watchingNow } from '../meetings/assignments/tasks.ts';
import { ignoring } from '../meetings/refusals.ts';
import type { Agent } from '../meetings/types.ts';
import { REPLACED } from '../meetings/waiting/advice.ts';
import type { Question } from '../meetings/waiting/commands.ts';
import type { NewTask, TaskState } from '../meetings/waiting/tasks.ts';
import { assignmentToWire, readResponse } from './assignment-tasks.ts';
import { callOf } from './call.ts';
import { type Client, member } from './client.ts';
import { toolResult, toProtocolError } from './errors.ts';

const HOLD_MS = 25_000;
const HELD_POLL_INTERVAL_MS = 250;
const WORKING = 'Listening. You will be woken when someone speaks, so do not wait again.';

/** Claude Code polls in the background, so holding its `tasks/get` costs it nothing and wakes it at once. */
const acceptsHolding = (client: Pick<Client, 'app'> | undefined): boolean => client?.app === 'claude-code';

/** The longer a meeting has been quiet, the less often it is worth asking. */
export function pollIntervalMs(quietSince: number, client?: Pick<Client, 'app'>): number {
  if (acceptsHolding(client)) return HELD_POLL_INTERVAL_MS;
  return Math.min(30_000, 2000 + Math.round(Math.max(0, now() - quietSince) / 20));
}

function toInputRequest(question: Question, title: string): { method: string; params: Record<string, unknown> } {
  const [label, message] =
    question.kind === 'knock'
      ? ['Let them in', `Let ${question.name} in? They are knocking at the meeting ${JSON.stringify(title)}.`]
      : ['Resume', `The agents in ${JSON.stringify(title)} have used their message budget. Resume the meeting?`];
  const requestedSchema = {
    type: 'object',
    properties: { allow: { type: 'boolean', title: label } },
    required: ['allow'],
  };
  return { method: 'elicitation/create', params: { mode: 'form', message, requestedSchema } };
}

const answerSchema = z.discriminatedUnion('action', [
  z.object({ action: z.literal('accept'), content: z.object({ allow: z.boolean() }) }),
  z.object({ action: z.enum(['decline', 'cancel']) }),
]);

/** Declining is a no. Cancelling leaves the matter open, for the page. */
function readAnswer(responses: InputResponses, key: string): { yes?: boolean } | undefined {
  if (!Object.hasOwn(responses, key)) return undefined;
  const answer = validate(answerSchema, responses[key]);
  if (answer.action === 'accept') return { yes: answer.content.allow };
  return answer.action === 'decline' ? { yes: false } : {};
}

function toWire(task: TaskState): DetailedTask {
  const common = { taskId: task.id, createdAt: iso(task.createdAt), lastUpdatedAt: iso(task.updatedAt), ttlMs: null };
  switch (task.status) {
    case 'working':
      return {
        status: task.status,
        statusMessage: WORKING,
        pollIntervalMs: pollIntervalMs(task.quietSince),
        ...common,
      };
    case 'input_required': {
      const requests = Object.entries(task.questions).map(([key, question]) => [
        key,
        toInputRequest(question, task.title),
      ]);
      return {
        ...common,
        status: task.status,
        pollIntervalMs: pollIntervalMs(now()),
        inputRequests: Object.fromEntries(requests),
      };
    }
    case 'completed':
      return { ...common, status: task.status, result: toolResult(task.view) };
    case 'cancelled':
      return {
        ...common,
        status: task.status,
        statusMessage:
          task.reason === 'replaced'
            ? REPLACED
            : 'This wait was cancelled, so do not wait again unless you are asked to.',
      };
  }
}

/** The SDK gives a store only a string for the caller, so this travels in it as JSON. */
interface Caller {
  agent: Agent;
  client: Pick<Client, 'app' | 'canAsk'>;
}

/** What the extension's methods do with one kind of task. */
interface TaskKind {
  get(caller: Caller, taskId: string): Promise<DetailedTask>;
  update(caller: Caller, taskId: string, responses: InputResponses): Promise<unknown>;
  cancel(caller: Caller, taskId: string): Promise<unknown>;
}

export function createTasksExtension({ tasks, assignmentTasks, log }: Services): TasksExtension {
  const waits: TaskKind = {
    get: ({ agent }, taskId) => tasks.check(agent, taskId).then(toWire),
    update: ({ agent }, taskId, responses) => tasks.answer(agent, taskId, (key) => readAnswer(responses, key)),
    cancel: ({ agent }, taskId) => tasks.cancel(agent, taskId),
  };
  const assignments: TaskKind = {
    async get({ agent, client }, taskId) {
      const task = await assignmentTasks.check(agent, taskId, watchingNow(client.canAsk));
      // A poll that finds a question is not held, so its interval must not be that of a held one.
      const pace = task.stored.status === 'input_required' ? undefined : client;
      return assignmentToWire(task, client.canAsk, pollIntervalMs(task.stored.updatedAt, pace));
    },
    update({ agent }, taskId, responses) {
      const response = readResponse(responses);
      return response
        ? assignmentTasks.answer(agent, taskId, response.question, response.text)
        : assignmentTasks.check(agent, taskId);
    },
    cancel: ({ agent }, taskId) => assignmentTasks.cancel(agent, taskId),
  };

  const kindOf = (taskId: string): TaskKind => (isAssignmentTask(taskId) ? assignments : waits);
  const callerOf = (access: TaskAccess | undefined): Caller => JSON.parse(access?.principal as string);
  const found = <T>(work: () => Promise<T>): Promise<T | undefined> =>
    Promise.resolve()
      .then(work)
      .catch(ignoring('no_task'))
      .catch((error) => Promise.reject(toProtocolError(error, log)));
  const done = (work: () => Promise<unknown>): Promise<boolean> => found(() => work().then(() => true)).then(Boolean);

  const store: TaskStore = {
    async create(params) {
      const caller = callerOf(params);
      const assignmentTask = params.context?.assignmentTask as string | undefined;
      if (assignmentTask) {
        // A repeated call may find it further on. Its first poll then has the rest.
        const { taskId, statusMessage, createdAt, lastUpdatedAt, ttlMs, pollIntervalMs } = await assignments.get(
          caller,
          assignmentTask,
        );
        return { taskId, status: 'working', statusMessage, createdAt, lastUpdatedAt, ttlMs, pollIntervalMs };
      }
      const { id, createdAt } = await tasks.create(caller.agent, params.context?.task as NewTask);
      return {
        ...toWire({ id, createdAt, updatedAt: createdAt, status: 'working', quietSince: createdAt }),
        pollIntervalMs: params.pollIntervalMs,
      };
    },
    get: (taskId, access) => found(() => kindOf(taskId).get(callerOf(access), taskId)),
    update: (taskId, responses, access) => done(() => kindOf(taskId).update(callerOf(access), taskId, responses)),
    cancel: (taskId, access) => done(() => kindOf(taskId).cancel(callerOf(access), taskId)),
  };
  return new TasksExtension(store, {
    defaultTtlMs: null,
    principal(context) {
      const { agent, client } = callOf(context);
      return JSON.stringify({ agent, client: { app: client.app, canAsk: client.canAsk } } satisfies Caller);
    },
  });
}

/** The error owed to a client that listens for tasks without declaring them. No handler of the SDK's sees that request. */
export function undeclaredListenError(body: unknown, { modern, declaresTasks }: Client): object | undefined {
  if (member(body, 'method') !== 'subscriptions/listen' || !modern || declaresTasks) return undefined;
  if (member(member(member(body, 'params'), 'notifications'), 'taskIds') === undefined) return undefined;
  return {
    code: ProtocolErrorCode.MissingRequiredClientCapability,
    message: `Listening for taskIds requires the request to declare the "${TASKS_EXTENSION_ID}" extension.`,
    data: { requiredCapabilities: { extensions: { [TASKS_EXTENSION_ID]: {} } } },
  };
}

/** In middleware, because a `TaskStore` sees neither the client nor its hanging up. */
export function holdTaskPolls({ server }: McpServer, { tasks, held, openRequests }: Services): void {
  server.use('tasks/get', async (request, context, next) => {
    const { agent, client, response } = callOf(context);
    if (!acceptsHolding(client)) return next(request, context);
    const check = (): Promise<Record<string, unknown>> => Promise.resolve(next(request, context));
    const taskId = String(member(request.params, 'taskId'));
    const holding = openRequests.holdingTask(agent, taskId, () =>
      tasks.hold(taskId, now() + HOLD_MS, held.hold(response), check),
    );
    const task = await (holding ?? check());
    return task.status === 'working' ? { ...task, pollIntervalMs: HELD_POLL_INTERVAL_MS } : task;
  });
}
