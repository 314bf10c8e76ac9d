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
import { ignoring } from '../meetings/refusals.ts';
import type { Agent } from '../meetings/types.ts';
import { REPLACED } from '../meetings/waiting/advice.ts';
import type { Question } from '../meetings/waiting/commands.ts';
import type { NewTask, TaskState } from '../meetings/waiting/tasks.ts';
import { callOf } from './call.ts';
import { type Client, member } from './client.ts';
import { toolResult, toProtocolError } from './errors.ts';

const HOLD_MS = 25_000;
const HELD_POLL_INTERVAL_MS = 250;
const WORKING = 'Listening. You will be woken when someone speaks, so do not wait again.';

/** Claude Code polls in the background, so holding its `tasks/get` costs it nothing and wakes it at once. */
const acceptsHolding = (client: Client | undefined): boolean => client?.app === 'claude-code';

/** The longer a meeting has been quiet, the less often it is worth asking. */
export function pollIntervalMs(quietSince: number, client?: Client): number {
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

export function createTasksExtension({ tasks, log }: Services): TasksExtension {
  // The SDK gives a store only a string for the caller.
  const agentOf = (access: TaskAccess | undefined): Agent => JSON.parse(access?.principal as string);
  const found = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch(ignoring('no_task')).catch((error) => Promise.reject(toProtocolError(error, log)));

  const store: TaskStore = {
    async create(params) {
      const { id, createdAt } = await tasks.create(agentOf(params), params.context?.task as NewTask);
      return {
        ...toWire({ id, createdAt, updatedAt: createdAt, status: 'working', quietSince: createdAt }),
        pollIntervalMs: params.pollIntervalMs,
      };
    },
    get: (taskId, access) => found(tasks.check(agentOf(access), taskId).then(toWire)),
    update: (taskId, responses, access) =>
      found(tasks.answer(agentOf(access), taskId, (key) => readAnswer(responses, key)).then(() => true)).then(Boolean),
    cancel: (taskId, access) => found(tasks.cancel(agentOf(access), taskId)).then(Boolean),
  };
  return new TasksExtension(store, {
    defaultTtlMs: null,
    principal: (context) => JSON.stringify(callOf(context).agent),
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
