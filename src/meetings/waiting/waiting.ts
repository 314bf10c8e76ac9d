import { meetingOf, randomId, SEAT_ID } from '../../base/ids.ts';
import type { Release, Watch } from '../../events/log/wakeups.ts';
import type { MeetingContext } from '../context.ts';
import { endsWait } from '../messages/entries.ts';
import { Refused } from '../refusals.ts';
import { LONGEST_WAIT_SECONDS, type WaitRequest } from '../schemas.ts';
import type { Reply } from '../scripts.ts';
import type { Agent, View } from '../types.ts';
import type { Voice } from './advice.ts';
import { messagesOf, type Snapshot, toView } from './views.ts';

export const deadlineIn = (seconds: number): number => Date.now() + Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000;

export class Waiting {
  constructor(private readonly context: MeetingContext) {}

  /** The answer if there is one already. Either way this is now the seat's one wait. */
  async answerAtOnce(agent: Agent, request: WaitRequest, voice: Voice): Promise<{ view?: View; quietSince: number }> {
    const reply = await this.look(agent, request, {
      want: 'answer',
      acknowledge: true,
      claim: randomId(12),
      listen: 'task',
    });
    const { ready, quietSince } = reply.result;
    return { view: ready ? await this.answer(request.seat, reply, voice) : undefined, quietSince };
  }

  async longPoll(agent: Agent, request: WaitRequest, voice: Voice, release: Release): Promise<View> {
    const { seat, only, timeoutSeconds = LONGEST_WAIT_SECONDS } = request;
    if (!SEAT_ID.test(seat)) throw new Refused('no_seat');
    const deadline = deadlineIn(timeoutSeconds);
    const waitId = randomId(12);

    const hold = async (watch: Watch): Promise<View> => {
      let reply = await this.look(agent, request, {
        want: 'answer',
        acknowledge: true,
        claim: waitId,
        listen: 'long_poll',
      });
      let waiting = true;
      while (waiting && !reply.result.ready && reply.result.wait === waitId) {
        waiting = await watch.next(deadline);
        const want = waiting ? 'answer' : 'view';
        reply = await watch.patiently(deadline, () => this.look(agent, request, { want }));
      }
      const { result } = reply;
      const present = result.seatStatus === 'seated' || result.seatStatus === 'knocking';
      const replaced = present && result.wait !== waitId;
      if (result.ready && !replaced) return this.answer(seat, reply, voice);
      // Under `mentions`, the messages that did not wake the seat are still ahead of it.
      const after = replaced || only === 'mentions' ? result.from : (result.head ?? result.from);
      return toView(seat, result, { messages: [], after, hasMore: false }, voice, replaced ? 'replaced' : 'timeout');
    };
    const holding = this.context.wakeups.watching(
      meetingOf(seat),
      (hint) => endsWait(hint, seat, only, waitId),
      release,
      hold,
    );
    return this.context.metrics.whileListening('long_poll', holding);
  }

  async answer(seat: string, reply: Reply<Snapshot>, voice: Voice): Promise<View> {
    return toView(seat, reply.result, await messagesOf(this.context.meetingLog, seat, reply, { own: false }), voice);
  }

  private look(
    agent: Agent,
    { seat, after, only }: WaitRequest,
    options: Record<string, unknown>,
  ): Promise<Reply<Snapshot>> {
    return this.context.scripts.asOwner('look', agent, seat, { after, only, ...options });
  }
}
