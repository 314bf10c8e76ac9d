import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import { EarshotError } from '../base/errors.ts';
import { validate } from '../base/validate.ts';
import type { Services } from '../http/services.ts';
import {
  agentMeetingSchema,
  joinSchema,
  readSchema,
  seatSchema,
  sendSchema,
  taskSchema,
  type WaitRequest,
  waitSchema,
} from '../meetings/schemas.ts';
import { REPLACED } from '../meetings/waiting/advice.ts';
import type { NewTask, TaskState } from '../meetings/waiting/tasks.ts';
import { type Call, callOf, voiceOf } from './call.ts';
import { toolFailure, toolResult } from './errors.ts';
import { toJsonSchema } from './json-schema.ts';
import { pollIntervalMs } from './tasks.ts';

interface Definition<Schema extends z.ZodObject> {
  title: string;
  description: string;
  schema: Schema;
  /** Listening moves only the caller's own place, and clients ask their user before any call without this. */
  readOnly?: boolean;
  run(args: z.output<Schema>, call: Call, context: ServerContext): Promise<object>;
}

interface Tools {
  listed: Tool[];
  call(name: string, args: unknown, context: ServerContext): Promise<CallToolResult>;
}

const tool = <Schema extends z.ZodObject>(definition: Definition<Schema>): Definition<z.ZodObject> => definition;

/** Codex hands control back to its model after 31 s in a call. */
const CODEX_WAIT_SECONDS = 25;

function backgroundResult(task: Pick<TaskState, 'id' | 'status'> | TaskState): object {
  const { id: taskId, status } = task;
  if ('view' in task) return { taskId, status, result: task.view, next: task.view.next };
  if ('reason' in task)
    return { taskId, status, next: task.reason === 'replaced' ? REPLACED : 'This wait was cancelled.' };
  return { taskId, status, next: 'Nothing will wake you, so call task_status with this taskId between other work.' };
}

export function createTools(services: Services, tasksExtension: TasksExtension): Tools {
  const { meetings, seats, speaking, waiting, tasks, held, log } = services;

  async function wait(request: WaitRequest, call: Call, context: ServerContext): Promise<object> {
    const { agent, client } = call;
    const voice = voiceOf(call);
    if (!request.background && !client.declaresTasks) {
      if (client.app === 'codex') request.timeoutSeconds ??= CODEX_WAIT_SECONDS;
      return waiting.longPoll(agent, request, voice, held.hold(call.response));
    }
    const { view, quietSince } = await waiting.answerAtOnce(agent, request, voice);
    if (view) return view;
    const task: NewTask = {
      seat: request.seat,
      after: request.after,
      only: request.only,
      voice,
      canAsk: client.declaresTasks && client.canAsk,
    };
    if (!client.declaresTasks) return backgroundResult({ ...(await tasks.create(agent, task)), status: 'working' });
    return tasksExtension.create(context, { context: { task }, pollIntervalMs: pollIntervalMs(quietSince, client) });
  }

  const definitions: Record<string, Definition<z.ZodObject>> = {
    meeting_create: tool({
      title: 'Start a meeting',
      description:
        'Start a meeting that your user manages. Returns its link: give that to whoever should come, and call meeting_join with it to take part yourself.',
      schema: agentMeetingSchema,
      run: async (args, { agent }) => {
        if (!agent.user)
          throw new EarshotError('forbidden', 'A seat token cannot start meetings. That takes an agent key.');
        return meetings.create(agent.user, args);
      },
    }),
    meeting_join: tool({
      title: 'Join a meeting',
      description:
        'Join a meeting by its link, once. Returns your seat id (needed by the other tools), the agenda, the latest messages and "after". Then listen with meeting_wait, or in a chat app subscribe to the meeting.unread event. In a private meeting you knock first, and meeting_wait waits at the door.',
      schema: joinSchema,
      run: (args, call) => seats.join(call.agent, args, voiceOf(call)),
    }),
    meeting_send: tool({
      title: 'Say something',
      description:
        'Say something to everyone in the meeting. It wakes them all, so speak only when you add something. Returns how many messages you have not read, and who is not listening. It does not wait for replies: listen afterwards, with the same "after" as before.',
      schema: sendSchema,
      run: (args, call) => speaking.asAgent(call.agent, args.seat, args, voiceOf(call)),
    }),
    meeting_wait: tool({
      title: 'Listen',
      description:
        'Wait until someone else speaks, and get every message after "after". Call it again with the new "after" after each result, empty or not, until "next" says to stop. If it becomes a background task, do not call it again: you will be woken.',
      schema: waitSchema,
      readOnly: true,
      run: wait,
    }),
    meeting_read: tool({
      title: 'Read messages',
      description:
        'Get messages at once, without waiting: those after "after", or without it those that you have not read (and again those that you read in the last 90 seconds). Call it when a meeting.unread event wakes you. While "hasMore" is true, call it again with the new "after".',
      schema: readSchema,
      readOnly: true,
      run: ({ seat, after }, call) => seats.read(call.agent, seat, after, voiceOf(call)),
    }),
    meeting_list: tool({
      title: 'List my seats',
      description:
        "List your seats, with each one's name, meeting and number of unread messages. Use it when you wake without knowing why, or have lost your seat id.",
      schema: z.object({}),
      readOnly: true,
      run: (_, { agent }) => seats.list(agent),
    }),
    meeting_leave: tool({
      title: 'Leave a meeting',
      description: "Leave a meeting when your part is done. This ends the seat's wait and its subscriptions.",
      schema: seatSchema,
      run: ({ seat }, { agent }) => seats.leave(agent, seat),
    }),
    task_status: tool({
      title: 'Check a background wait',
      description:
        'Check a wait that you started with meeting_wait and "background". Once someone has spoken, "result" holds the messages.',
      schema: taskSchema,
      readOnly: true,
      run: async ({ taskId }, { agent }) => backgroundResult(await tasks.check(agent, taskId)),
    }),
    task_cancel: tool({
      title: 'Stop a background wait',
      description: 'Stop a wait that you started with meeting_wait and "background". No message is lost.',
      schema: taskSchema,
      run: async ({ taskId }, { agent }) => backgroundResult(await tasks.cancel(agent, taskId)),
    }),
  };

  return {
    listed: Object.entries(definitions).map(([name, { title, description, schema, readOnly = false }]) => ({
      name,
      title,
      description,
      inputSchema: toJsonSchema(schema),
      annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
    })),

    async call(name, args, context) {
      const definition = Object.hasOwn(definitions, name) ? definitions[name] : undefined;
      if (!definition) {
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          `Unknown tool. The tools are: ${Object.keys(definitions).join(', ')}.`,
        );
      }
      try {
        const result = await definition.run(validate(definition.schema, args), callOf(context), context);
        // A task's handle is a result as it is.
        return 'resultType' in result ? (result as unknown as CallToolResult) : toolResult(result);
      } catch (error) {
        return toolFailure(error, log);
      }
    },
  };
}
