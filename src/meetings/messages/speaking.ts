import { sha256 } from '../../base/crypto.ts';
import { EarshotError } from '../../base/errors.ts';
import type { MeetingContext } from '../context.ts';
import type { Speech } from '../schemas.ts';
import { asList, type Reply } from '../scripts.ts';
import type { Agent } from '../types.ts';
import { adviceAfterSend, type Voice } from '../waiting/advice.ts';
import { type Addressing, parseMember, resolveAddressing } from './addressing.ts';

interface SendResult {
  id: string;
  unread: number;
  notListening: string[];
  next: string;
}

interface Sent {
  id: string;
  seq: number;
  unread: number;
  paused?: boolean;
  /** The roster's members that are not listening. */
  idle?: string[];
}

/** Runs a script as the speaker, whoever that is. */
type Run = <Result>(script: string, args: Record<string, unknown>, raw?: string[]) => Promise<Reply<Result>>;

export class Speaking {
  constructor(private readonly context: MeetingContext) {}

  async asAgent(agent: Agent, seat: string, speech: Speech, voice: Voice): Promise<SendResult> {
    const run: Run = (script, args, raw) => this.context.scripts.asOwner(script, agent, seat, args, raw);
    const { id, unread, idle, paused = false } = await this.say(run, seat, speech);
    const others = asList(idle).filter((member) => !member.startsWith(seat));
    return {
      id,
      unread,
      notListening: others.map((member) => parseMember(member).name),
      next: adviceAfterSend(voice, unread, paused),
    };
  }

  async asManager(manager: string, meetingId: string, speech: Speech): Promise<{ id: string; seq: number }> {
    const run: Run = (script, args, raw) =>
      this.context.scripts.onMeeting(script, meetingId, { manager, ...args }, raw);
    const { id, seq } = await this.say(run, 'manager', speech);
    return { id, seq };
  }

  private async say(run: Run, speaker: string, { text, to = [], idempotencyKey }: Speech): Promise<Sent> {
    const args: Record<string, unknown> = {};
    if (idempotencyKey) {
      args.receipt = sha256(JSON.stringify([speaker, idempotencyKey]));
      args.fingerprint = sha256(JSON.stringify([text, to]));
    }
    let addressing: Addressing | undefined;
    if (to.length > 0 || text.includes('@')) {
      try {
        addressing = await this.address(run, to, text);
      } catch (error) {
        // A repeat gets its first result, even if the speaker or an addressee has left since.
        const repeat = idempotencyKey ? await run<Sent>('send', { ...args, onlyIfRepeated: true }) : undefined;
        if (repeat?.result.id) return repeat.result;
        throw error;
      }
      if (addressing.addressed === 'all') args.forAll = true;
      else args.addressed = addressing.addressed;
    }
    const content = JSON.stringify({ text, to: addressing?.to, addressed: addressing?.addressed }).slice(1, -1);
    const { result } = await run<Sent>('send', args, [content]);
    this.context.metrics.messages.inc();
    return result;
  }

  private async address(run: Run, to: string[], text: string): Promise<Addressing> {
    const roster = (await run('read-roster', {})).rows.map(parseMember);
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
