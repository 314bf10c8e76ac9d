import type { ServerContext } from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { now } from '../../base/clock.ts';
import { validate } from '../../base/validate.ts';
import type { Services } from '../../http/services.ts';
import { type WaitRequest, waitSchema } from '../../meetings/schemas.ts';
import type { NewInboxTask, NewTask } from '../../meetings/waiting/tasks.ts';
import { type Call, readerOf } from '../call.ts';
import { pollIntervalMs } from '../tasks.ts';
import { backgroundResult } from './background.ts';

type Wait = (request: Partial<WaitRequest>, call: Call, context: ServerContext) => Promise<object>;

/** Codex hands control back to its model after 31 s in a call. */
const CODEX_WAIT_SECONDS = 25;

const namesSeat = (request: Partial<WaitRequest>): request is WaitRequest =>
  request.seat !== undefined && request.after !== undefined;

/** Waits in the way that suits the client: as a long poll, as an MCP Task or in the background. */
export function waiter({ waiting, inboxWaiting, tasks, held }: Services, tasksExtension: TasksExtension): Wait {
  return async (request, call, context) => {
    const { agent, client } = call;
    const { only, sent } = request;
    const reader = readerOf(call);
    const { voice, resultBytes } = reader;
    const isLongPoll = !request.background && !client.declaresTasks;
    if (isLongPoll && client.app === 'codex') request.timeoutSeconds ??= CODEX_WAIT_SECONDS;

    const asTask = async (task: NewTask | NewInboxTask, quietSince: number): Promise<object> =>
      client.declaresTasks
        ? tasksExtension.create(context, { context: { task }, pollIntervalMs: pollIntervalMs(quietSince, client) })
        : backgroundResult({ ...(await tasks.create(agent, task)), status: 'working' });

    if (request.seat === undefined && request.after === undefined) {
      if (isLongPoll) return inboxWaiting.longPoll(agent, { ...request, voice, resultBytes }, held.hold(call.response));
      return (
        (await inboxWaiting.answerAtOnce(agent, { only, voice, resultBytes })) ??
        asTask({ only, voice, resultBytes }, now())
      );
    }
    // One of the two without the other is a mistake, which the stricter schema names.
    const forSeat = namesSeat(request) ? request : validate(waitSchema, request);
    if (isLongPoll) return waiting.longPoll(agent, forSeat, reader, held.hold(call.response));
    const { view, quietSince } = await waiting.answerAtOnce(agent, forSeat, reader);
    const canAsk = client.declaresTasks && client.canAsk;
    return (
      view ?? asTask({ seat: forSeat.seat, after: forSeat.after, only, sent, voice, resultBytes, canAsk }, quietSince)
    );
  };
}
