import { now } from '../../base/clock.ts';
import { randomId } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import type { Reply } from '../../redis/commands.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import { endsWait, type MeetingHint } from '../messages/entries.ts';
import { LONGEST_WAIT_SECONDS, type WaitRequest } from '../schemas.ts';
import type { Agent, View } from '../types.ts';
import type { Voice } from './advice.ts';
import { checkWait, startWait, type WaitingAt } from './commands.ts';
import { messagesOf, type Snapshot, toView } from './views.ts';

export const deadlineIn = (seconds: number): number => now() + Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000;

const waitingAt = (agent: Agent, { seat, after, only }: WaitRequest): WaitingAt => ({
  ...asSeat(agent, seat),
  after,
  only,
});

export class Waiting {
  constructor(private readonly context: MeetingContext) {}

  /** The answer if there is one already. Either way this is now the seat's one wait. */
  async answerAtOnce(agent: Agent, request: WaitRequest, voice: Voice): Promise<{ view?: View; quietSince: number }> {
    const reply = await startWait(this.context.runner, {
      ...waitingAt(agent, request),
      wait: randomId(12),
      kind: 'task',
    });
    const { ready, quietSince } = reply.result;
    return { view: ready ? await this.answer(request.seat, reply, voice) : undefined, quietSince };
  }

  async longPoll(agent: Agent, request: WaitRequest, voice: Voice, release: Release): Promise<View> {
    const { runner, wakeups, metrics } = this.context;
    const { seat, only, timeoutSeconds = LONGEST_WAIT_SECONDS } = request;
    const at = waitingAt(agent, request);
    const deadline = deadlineIn(timeoutSeconds);
    const waitId = randomId(12);

    const hold = async (watch: Watch): Promise<View> => {
      let reply = await startWait(runner, { ...at, wait: waitId, kind: 'long_poll' });
      for (let timedOut = false; !timedOut && !reply.result.ready && reply.result.wait === waitId; ) {
        timedOut = !(await watch.next(deadline));
        reply = await watch.outlastingOutage(deadline, () => checkWait(runner, { ...at, timedOut }));
      }
      const { result } = reply;
      const present = result.seatStatus === 'seated' || result.seatStatus === 'knocking';
      const replaced = present && result.wait !== waitId;
      if (result.ready && !replaced) return this.answer(seat, reply, voice);
      // Under a filter, the messages that did not wake the seat are still ahead of it.
      const after = replaced || (only ?? 'all') !== 'all' ? result.from : (result.head ?? result.from);
      return toView(seat, result, { messages: [], after, hasMore: false }, voice, replaced ? 'replaced' : 'timeout');
    };
    const matters = (hint: MeetingHint): boolean => endsWait(hint, seat, only, waitId);
    return metrics.whileListening('long_poll', wakeups.watching(at.meeting, matters, release, hold));
  }

  async answer(seat: string, reply: Reply<Snapshot>, voice: Voice): Promise<View> {
    return toView(seat, reply.result, await messagesOf(this.context.meetingLog, seat, reply, { own: false }), voice);
  }
}
