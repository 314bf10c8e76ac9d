import { now } from '../../base/clock.ts';
import { randomId } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import { endsWait, type MeetingHint } from '../messages/entries.ts';
import { LONGEST_WAIT_SECONDS, type WaitRequest } from '../schemas.ts';
import type { Agent, Only, View } from '../types.ts';
import { checkWait, startWait, type WaitingAt } from './commands.ts';
import { deliverView } from './deliver-view.ts';
import type { Reader } from './views.ts';

export const deadlineIn = (seconds: number): number => now() + Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000;

const waitingAt = (agent: Agent, { seat, after, only }: WaitRequest, { leanByDefault }: Reader): WaitingAt => ({
  ...asSeat(agent, seat),
  after,
  only,
  leanByDefault,
});

export class Waiting {
  constructor(private readonly context: MeetingContext) {}

  /** The answer if there is one already. Either way this is now the seat's one wait. */
  async answerAtOnce(agent: Agent, request: WaitRequest, reader: Reader): Promise<{ view?: View; quietSince: number }> {
    const at = waitingAt(agent, request, reader);
    const reply = await startWait(this.context.runner, { ...at, wait: randomId(12), kind: 'task' });
    const { ready, quietSince } = reply.result;
    if (!ready) return { quietSince };
    return {
      view: await deliverView(this.context, at, reply, reader, { call: 'wait', sent: request.sent }),
      quietSince,
    };
  }

  async longPoll(agent: Agent, request: WaitRequest, reader: Reader, release: Release): Promise<View> {
    const { runner, wakeups, metrics } = this.context;
    const { seat, sent, timeoutSeconds = LONGEST_WAIT_SECONDS } = request;
    const at = waitingAt(agent, request, reader);
    const deadline = deadlineIn(timeoutSeconds);
    const waitId = randomId(12);
    // Until the seat's default is known, any message may matter.
    let only: Only = request.only ?? 'all';

    const hold = async (watch: Watch): Promise<View> => {
      let reply = await startWait(runner, { ...at, wait: waitId, kind: 'long_poll' });
      only = reply.result.only;
      for (let timedOut = false; !timedOut && !reply.result.ready && reply.result.wait === waitId; ) {
        timedOut = !(await watch.next(deadline));
        reply = await watch.outlastingOutage(deadline, () => checkWait(runner, { ...at, only, timedOut }));
      }
      const { seatStatus, wait, ready } = reply.result;
      const replaced = (seatStatus === 'seated' || seatStatus === 'knocking') && wait !== waitId;
      return deliverView(this.context, at, reply, reader, {
        call: replaced ? 'replaced' : ready ? 'wait' : 'timeout',
        sent,
      });
    };
    const matters = (hint: MeetingHint): boolean => endsWait(hint, seat, only, waitId);
    return metrics.whileListening('long_poll', wakeups.watching(at.meeting, matters, release, hold));
  }
}
