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

/** A task's view may be hours away, so its handle says what became of the message. */
function noteOnSent(sent: WaitRequest['sent']): string {
  if (!sent) return '';
  if (!sent.unknownNames) return 'Sent. ';
  const names = sent.unknownNames.map((name) => JSON.stringify(name)).join(' or ');
  return `Sent, but nobody here is called ${names}; whoever joins under such a name is shown your message. `;
}

/** Waits in the way that suits the client: as a long poll, as an MCP Task or in the background. */
export function waiter({ waiting, inboxWaiting, tasks, held }: Services, tasksExtension: TasksExtension): Wait {
  return async (request, call, context) => {
    const { agent, client } = call;
    const { only, sent } = request;
    const reader = readerOf(call);
    const { voice, resultBytes } = reader;
    const isLongPoll = !request.background && !client.declaresTasks;
    if (isLongPoll && client.app === 'codex') request.timeoutSeconds ??= CODEX_WAIT_SECONDS;

    const asTask = async (task: NewTask | NewInboxTask, quietSince: number): Promise<object> => {
      if (!client.declaresTasks) {
        const handle = backgroundResult({ ...(await tasks.create(agent, task)), status: 'working' });
        return { ...handle, next: noteOnSent(sent) + handle.next };
      }
      const handle = await tasksExtension.create(context, {
        context: { task },
        pollIntervalMs: pollIntervalMs(quietSince, client),
      });
      return { ...handle, statusMessage: noteOnSent(sent) + handle.statusMessage };
    };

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
