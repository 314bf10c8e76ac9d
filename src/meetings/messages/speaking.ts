import { sha256 } from '../../base/crypto.ts';
import { asList } from '../../redis/commands.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import type { SeatSpeech, Speech, WaitRequest } from '../schemas.ts';
import { nameKeys } from '../seats/names.ts';
import type { Agent, SentNote, View } from '../types.ts';
import { adviceAfterSend, noteOn } from '../waiting/advice.ts';
import { checkWait } from '../waiting/commands.ts';
import { deliverView } from '../waiting/deliver-view.ts';
import type { Reader } from '../waiting/views.ts';
import { type Addressing, address } from './addressing.ts';
import { type Receipt, type Sent, type Speaker, send } from './commands.ts';

/** A lean seat gets `unread` and `notListening` only when they say something. */
interface SendResult extends SentNote {
  unread?: number;
  notListening?: string[];
  next: string;
}

function receiptFor(speaker: Speaker, speech: SeatSpeech): Receipt {
  const { text, to = [], quiet, replyTo, idempotencyKey, after, wait } = speech;
  if (!idempotencyKey && !wait) return {};
  const who = 'seat' in speaker ? speaker.seat : 'manager';
  const said = quiet || replyTo ? [text, to, { quiet: quiet || undefined, replyTo }] : [text, to];
  const fingerprint = sha256(JSON.stringify(said));
  // A client that cuts a long call repeats it as it was, so the same words at the same place are one message.
  const key = idempotencyKey ? [who, idempotencyKey] : [who, after, fingerprint];
  return { receipt: sha256(JSON.stringify(key)), fingerprint };
}

export class Speaking {
  constructor(private readonly context: MeetingContext) {}

  /** Gives a view if the message is held. With `wait`, a message that is stored goes on to `thenWait`. */
  async asAgent<Waited>(
    agent: Agent,
    seat: string,
    speech: SeatSpeech,
    reader: Reader,
    thenWait: (request: WaitRequest) => Promise<Waited>,
  ): Promise<SendResult | View | Waited> {
    const caller = asSeat(agent, seat);
    const { after, wait, only, timeoutSeconds, background } = speech;
    const result = await this.say(caller, speech, reader.leanByDefault);
    if (result.held) {
      const missed = await checkWait(this.context.runner, {
        ...caller,
        after: after as number,
        only: 'all',
        timedOut: true,
      });
      missed.result.wokenBy = result.wokenBy;
      return deliverView(this.context, caller, missed, reader, { call: 'held' });
    }

    const { id, unread, unknownNames, lean } = result;
    const sent = { id, ...(unknownNames && { unknownNames }) };
    if (wait && after !== undefined) return thenWait({ seat, after, only, timeoutSeconds, background, sent });
    const notListening = asList(result.notListening);
    return {
      ...sent,
      ...((!lean || unread > 0) && { unread }),
      ...((!lean || notListening.length > 0) && { notListening }),
      next: noteOn(sent) + adviceAfterSend(reader.voice, { ...result, after }),
    };
  }

  async asManager(manager: string, meeting: string, speech: Speech): Promise<SentNote & { seq: number }> {
    const { id, seq, unknownNames } = await this.say({ meeting, manager }, speech);
    return { id, seq, ...(unknownNames && { unknownNames }) };
  }

  private async say(speaker: Speaker, speech: SeatSpeech, leanByDefault?: boolean): Promise<Sent> {
    const { runner, capacity, metrics } = this.context;
    const { text, quiet, replyTo, after, wait } = speech;
    const request = { ...speaker, ...receiptFor(speaker, speech) };

    let addressing: Addressing;
    try {
      await capacity.admit(text);
      addressing = await address(runner, speaker, speech.to ?? [], text);
    } catch (error) {
      // A repeat gets its first result, even if the store has filled or the speaker or an addressee has left since.
      const repeat = request.receipt ? await send(runner, { ...request, onlyIfRepeated: true }) : undefined;
      if (repeat?.result.id) return repeat.result;
      throw error;
    }
    const { to, unknownMentions } = addressing;
    const unknown = unknownMentions.length > 0 && {
      unknownNames: unknownMentions,
      unknownKeys: unknownMentions.map((name) => nameKeys(name)[0]),
    };
    const sending = { ...request, ...unknown, to, quiet, replyTo, after, wait, leanByDefault };
    const { result } = await send(runner, sending, [JSON.stringify(text)]);
    if (!result.held) metrics.messages.inc();
    return result;
  }
}
