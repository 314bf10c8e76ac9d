import { expect, test } from 'vitest';
import { Dice } from '../scripts/chaos/dice.ts';
import { type Seat, TASKS } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const NAMES = ['Ann', 'Bo', 'Cy', 'Di'];

/** The rule as the manual states it, apart from the table that the server uses. */
function isRelevant({ from, to, quiet }: any, name: string) {
  const others = to.filter((addressee: string) => addressee !== from);
  return from !== name && !quiet && (others.length === 0 || others.includes(name) || others.includes('all'));
}

/** A lean seat that does only what its results tell it, and loses some of them. */
class Player {
  readonly heard: number[] = [];
  after = 0;
  taskId: string | undefined;

  constructor(
    readonly name: string,
    readonly seat: Seat,
    private readonly dice: Dice,
  ) {}

  async act(log: any[]) {
    const { dice, seat, after } = this;
    const isLost = dice.oneIn(6);
    const action = dice.pick(['send', 'send', 'send', 'wait', 'read']);
    if (action === 'read') return this.take(await seat.read(after), isLost);
    if (action === 'wait') return this.take(await seat.wait(after), isLost);
    const text = `${this.name} ${dice.between(0, 1e9)}`.padEnd(dice.pick([0, 0, 0, 3900, 9000]), '.');
    const speech = {
      after,
      to: dice.pick([[], ['all'], ['manager'], [dice.pick(NAMES)], [dice.pick(NAMES), dice.pick(NAMES)]]),
      quiet: dice.oneIn(5),
      replyTo: log.length > 0 && dice.oneIn(3) ? dice.pick(log).seq : undefined,
      wait: dice.oneIn(2),
      idempotencyKey: text.slice(0, 20),
    };
    if (isLost) await seat.send(text, speech);
    const result = await seat.send(text, speech);
    this.take(result);
    return { prefix: text.slice(0, 20), after, held: result.held === true };
  }

  async listen() {
    if (!this.taskId) this.take(await this.seat.wait(this.after));
    if (!this.taskId) return;
    const { status, result } = await this.seat.agent.rpc('tasks/get', { taskId: this.taskId });
    if (status !== 'working') this.taskId = undefined;
    if (result) this.take(result.structuredContent);
    return status;
  }

  private take(result: any, isLost = false): undefined {
    if (isLost) return;
    this.taskId = result.taskId ?? (result.messages ? undefined : this.taskId);
    this.after = result.after ?? this.after;
    for (const { seq, from } of result.messages ?? []) if (from !== this.name) this.heard.push(seq);
  }
}

test.each([1, 2, 3])('seed %i: each seat gets everything, and is woken by just what is relevant', async (seed) => {
  const dice = new Dice(String(seed));
  const meeting = await room.earshot.newMeeting({ budget: null });
  const agent = await room.earshot.newAgent({ extensions: [TASKS] });
  const players: Player[] = [];
  for (const name of NAMES)
    players.push(new Player(name, await agent.join(meeting.link, name, { lean: true }), dice.for(name)));
  const log: any[] = [];
  const readLog = async () => {
    for (let hasMore = true; hasMore; ) {
      const page = await meeting.api('GET', `/messages?after=${log.at(-1)?.seq ?? 0}`);
      log.push(...page.messages);
      hasMore = page.hasMore;
    }
  };
  const counts = { held: 0, working: 0, completed: 0 };

  for (const _ of range(50)) {
    const acting = players.filter(() => dice.oneIn(2));
    const byManager = dice.oneIn(5) && meeting.say('manager', { to: dice.pick([[], ...NAMES]), quiet: dice.oneIn(4) });
    const sends = await Promise.all(acting.map((player) => player.act(log)));
    await byManager;
    await readLog();
    for (const [index, send] of sends.entries()) {
      if (!send) continue;
      const copies = log.filter(({ text }) => text.startsWith(send.prefix));
      expect(copies).toHaveLength(send.held ? 0 : 1);
      const missed = log.filter(({ seq }) => seq > send.after && seq < (copies[0]?.seq ?? 0));
      expect(missed.filter((message) => isRelevant(message, acting[index].name))).toEqual([]);
      if (send.held) counts.held++;
    }
    for (const player of players.filter(() => dice.oneIn(2))) {
      const isOwed = log.some((message) => message.seq > player.after && isRelevant(message, player.name));
      const status = await player.listen();
      if (status !== 'cancelled') expect(status !== 'working').toBe(isOwed);
      if (status in counts) counts[status]++;
    }
  }

  await meeting.api('POST', '/close');
  await readLog();
  for (const player of players) {
    while (player.after < log.at(-1).seq) await player.listen();
    expect(player.heard).toEqual(log.filter(({ from }) => from !== player.name).map(({ seq }) => seq));
  }
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
});
