import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import { asList } from '../../redis/commands.ts';
import { asSeat } from '../command.ts';
import type { MeetingContext } from '../context.ts';
import type { Speech } from '../schemas.ts';
import { parseRoster } from '../seats/roster.ts';
import type { Agent } from '../types.ts';
import { adviceAfterSend, type Voice } from '../waiting/advice.ts';
import { type Addressing, resolveAddressing } from './addressing.ts';
import { type Receipt, readRoster, type Sent, type Speaker, send } from './commands.ts';

interface SendResult {
  id: string;
  unread: number;
  notListening: string[];
  next: string;
}

export class Speaking {
  constructor(private readonly context: MeetingContext) {}

  async asAgent(agent: Agent, seat: string, speech: Speech, voice: Voice): Promise<SendResult> {
    const { id, unread, notListening, paused = false } = await this.say(asSeat(agent, seat), speech);
    return { id, unread, notListening: asList(notListening), next: adviceAfterSend(voice, unread, paused) };
  }

  async asManager(manager: string, meeting: string, speech: Speech): Promise<{ id: string; seq: number }> {
    const { id, seq } = await this.say({ meeting, manager }, speech);
    return { id, seq };
  }

  private async say(speaker: Speaker, { text, to = [], quiet, idempotencyKey }: Speech): Promise<Sent> {
    const { runner, capacity, metrics } = this.context;
    const seat = 'seat' in speaker ? speaker.seat : undefined;
    const receipt: Receipt = {};
    if (idempotencyKey) {
      receipt.receipt = sha256(JSON.stringify([seat ?? 'manager', idempotencyKey]));
      receipt.fingerprint = sha256(JSON.stringify(quiet ? [text, to, { quiet }] : [text, to]));
    }

    let addressing: Addressing | undefined;
    try {
      await capacity.admit(text);
      if (to.length > 0 || text.includes('@')) addressing = await this.address(speaker, to, text);
    } catch (error) {
      // A repeat gets its first result, even if the store has filled or the speaker or an addressee has left since.
      const repeat = idempotencyKey ? await send(runner, { ...speaker, ...receipt, onlyIfRepeated: true }) : undefined;
      if (repeat?.result.id) return repeat.result;
      throw error;
    }
    const { result } = await send(runner, { ...speaker, ...receipt, to: addressing?.to, quiet }, [
      JSON.stringify(text),
    ]);
    metrics.messages.inc();
    return result;
  }

  private async address(speaker: Speaker, to: string[], text: string): Promise<Addressing> {
    const roster = parseRoster((await readRoster(this.context.runner, speaker)).rows);
    const addressing = resolveAddressing(roster, to, text);
    const [stranger] = addressing.unknown;
    if (stranger === undefined) return addressing;
    const names = [...roster.map(({ name }) => name), 'manager', 'all'].join(', ');
    throw new EarshotError(
      'invalid_argument',
      `to: nobody here is called "${stranger.slice(0, 80)}". The names are: ${names}.`,
    );
  }
}
