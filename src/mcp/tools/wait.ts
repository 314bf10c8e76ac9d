import type { ServerContext } from '@modelcontextprotocol/server';
import type { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type { Services } from '../../http/services.ts';
import type { WaitRequest } from '../../meetings/schemas.ts';
import type { NewTask } from '../../meetings/waiting/tasks.ts';
import { type Call, voiceOf } from '../call.ts';
import { pollIntervalMs } from '../tasks.ts';
import { backgroundResult } from './background.ts';

type Wait = (request: WaitRequest, call: Call, context: ServerContext) => Promise<object>;

/** Codex hands control back to its model after 31 s in a call. */
const CODEX_WAIT_SECONDS = 25;

/** Waits for a seat in the way that suits its client: as a long poll, as an MCP Task or in the background. */
export function waiter({ waiting, tasks, held }: Services, tasksExtension: TasksExtension): Wait {
  return async (request, call, context) => {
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
  };
}
