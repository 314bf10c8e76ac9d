import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { type Agent, TASKS } from '../../../test/support/agent.ts';
import { range } from '../../../test/support/until.ts';
import { Dice } from '../../chaos/dice.ts';
import { type Bench, type OurContender, startEarshot } from '../contenders.ts';
import { printTable, repeat, times } from '../measure.ts';

const MESSAGES = 36;
const NAMES = ['Backend', 'Frontend', 'Reviewer', 'Tester', 'Docs', 'Data', 'Mobile', 'Infra', 'Design', 'Security'];
/** Two of these make a message of about 180 characters. */
const SENTENCES = [
  'The orders endpoint should return a cursor, since offsets skip rows while others insert.',
  'I moved the retry logic into the client, and the three flaky tests now pass on every run.',
  'Can you confirm that created_at is stored in UTC before I write the migration for it?',
  'The index on (user_id, status) brings the slowest query from 840 ms down to about 12 ms.',
  'We still have to decide whether a cancelled order keeps its invoice number or frees it.',
  'I would keep the old field for one release, and log each caller that still depends on it.',
  'The staging deploy failed because the secret was renamed; I have opened a fix for review.',
  'If the payment provider times out we should show the order as pending, and never failed.',
];

interface Line {
  speaker: number;
  text: string;
  to?: number;
  isAcknowledgement?: boolean;
}

/** Of each six messages, one is for all, four are addressed to the next speaker, and the last acknowledges. */
function script(agents: number, messages: number): Line[] {
  const dice = new Dice(`conversation of ${agents}`);
  const another = (than: number) => (than + dice.between(1, agents - 1)) % agents;
  let next = 0;
  return range(messages).map((index) => {
    const speaker = next;
    next = another(speaker);
    if (index % 6 === 5) return { speaker, text: 'LGTM, thanks.', isAcknowledgement: true };
    const text = `${dice.pick(SENTENCES)} ${dice.pick(SENTENCES)}`;
    return { speaker, text, to: index % 6 === 0 ? undefined : next };
  });
}

/** A model behind a client with Tasks, as in Claude Code. Each wake-up and each tool result costs one request. */
class Model {
  requests = 0;
  /** What its calls and their results added to its context. */
  newTokens = 0;
  /** Its context, which starts with the tools and instructions, summed over its requests. */
  inputTokens = 0;
  readonly heard: string[] = [];
  private seat = '';
  private after = 0;
  private taskId: string | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly lean: boolean,
    private readonly promptTokens: number,
  ) {}

  async join(link: string, name: string): Promise<void> {
    this.seat = (await this.call('meeting_join', { link, name, ...(this.lean && { lean: true }) })).seat;
  }

  async listen(): Promise<void> {
    while (!this.taskId) await this.call('meeting_wait', { seat: this.seat, after: this.after });
  }

  async wakeIfTaskEnded(): Promise<void> {
    const { result } = await this.agent.rpc('tasks/get', { taskId: this.taskId });
    if (!result) return;
    this.taskId = undefined;
    this.take(result.structuredContent);
  }

  async say({ text, to, isAcknowledgement }: Line): Promise<void> {
    // A model that nothing in the meeting woke is woken by its own work, which costs a request too.
    if (this.taskId) this.take('');
    const speech = { seat: this.seat, text, ...(to !== undefined && { to: [NAMES[to]] }) };
    // A second wait would cancel the one that is running, which would wake the model once more.
    const more = { after: this.after, wait: !this.taskId, ...(isAcknowledgement && { quiet: true }) };
    const { held } = await this.call('meeting_send', this.lean ? { ...speech, ...more } : speech);
    if (held) throw new Error('The script has an agent speak before it has heard what is for it.');
  }

  private async call(name: string, args: object) {
    this.newTokens += countTokens(name + JSON.stringify(args));
    const result = await this.agent.tool(name, args);
    const { taskId, status, statusMessage } = result;
    this.taskId = taskId ?? this.taskId;
    this.take(taskId ? { taskId, status, statusMessage } : result);
    return result;
  }

  private take(shown: any): void {
    this.after = shown.after ?? this.after;
    this.heard.push(...(shown.messages ?? []).map(({ text }: Line) => text));
    this.newTokens += countTokens(JSON.stringify(shown));
    this.inputTokens += this.promptTokens + this.newTokens;
    this.requests++;
  }
}

const COSTS = ['requests', 'newTokens', 'inputTokens'] as const;

async function costsOfMeeting({ earshot, newRoom }: OurContender, agents: number, lean: boolean): Promise<number[]> {
  const room = await newRoom();
  const agent = await earshot.newAgent({ extensions: [TASKS] });
  const prompt = [(await agent.rpc('tools/list')).tools, (await agent.rpc('server/discover')).instructions];
  const models = range(agents).map(() => new Model(agent, lean, countTokens(JSON.stringify(prompt))));
  for (const [index, model] of models.entries()) await model.join(room.link, NAMES[index]!);
  for (const model of models) await model.listen();
  const totals = () => COSTS.map((cost) => models.reduce((sum, model) => sum + model[cost], 0));
  const before = totals();

  const lines = script(agents, MESSAGES);
  for (const [index, line] of lines.entries()) {
    await models[line.speaker]!.say(line);
    await models[line.speaker]!.listen();
    for (const model of models) await model.wakeIfTaskEnded();
    for (const model of models) if (model !== models[lines[index + 1]?.speaker ?? -1]) await model.listen();
  }
  // The closing brings each seat whatever has not woken it, so that both sides pay for the whole transcript.
  await room.api('POST', '/close');
  for (const [index, model] of models.entries()) {
    await model.wakeIfTaskEnded();
    if (model.heard.length !== lines.filter(({ speaker }) => speaker !== index).length + 1)
      throw new Error(`${NAMES[index]} did not get the whole transcript.`);
  }
  return totals().map((total, index) => total - before[index]!);
}

/** The share of a catch-up's tokens that is not what was said. */
async function envelopeShare({ earshot, newRoom }: OurContender, lean: boolean): Promise<string> {
  const { link } = await newRoom();
  const agent = await earshot.newAgent();
  const reader = await agent.join(link, 'Reader', { lean });
  const seats = await repeat(4, (index) => agent.join(link, NAMES[index]!));
  const lines = script(seats.length, 500);
  for (const { speaker, text, to, isAcknowledgement } of lines)
    await seats[speaker]!.send(text, { to: NAMES[to ?? -1], quiet: lean && isAcknowledgement });
  let tokens = 0;
  for (let view = { after: reader.joined.after, hasMore: true }; view.hasMore; ) {
    view = await reader.read(view.after);
    tokens += countTokens(JSON.stringify(view));
  }
  const said = lines.reduce((sum, { text }) => sum + countTokens(text), 0);
  return `${Math.round(100 * (1 - said / tokens))}% of ${tokens.toLocaleString('en-US')}`;
}

async function answersPosted({ newRoom }: OurContender, lean: boolean): Promise<number> {
  const room = await newRoom();
  const seats = await repeat(6, () => room.seat());
  const { seq } = await room.say('Who takes this? One of you only.');
  await Promise.all(seats.map((seat) => seat.send('I do.', lean ? { after: seq, replyTo: seq } : {})));
  return (await room.api('GET', `/messages?after=${seq}`)).messages.length;
}

/** These are counts and not times, so one round is enough. */
export async function conversation(bench: Bench): Promise<void> {
  const earshot = await startEarshot(bench);
  const rows = [];
  for (const agents of [2, 4, 10]) {
    const [plain, lean] = await repeat(2, (side) => costsOfMeeting(earshot, agents, side === 1));
    for (const [index, cost] of ['model requests', 'new tokens', 'input tokens'].entries())
      rows.push([`${agents} agents, ${cost}`, plain![index]!, lean![index]!, times(plain![index]! / lean![index]!)]);
  }
  rows.push(
    ['envelope in a catch-up on 500 messages', ...(await repeat(2, (side) => envelopeShare(earshot, side === 1))), ''],
    ['of six answers at once, posted', ...(await repeat(2, (side) => answersPosted(earshot, side === 1))), ''],
  );
  printTable(
    `What a meeting of ${MESSAGES} messages costs its models`,
    ['Work', 'Plain seats', 'Lean seats', 'Ratio'],
    rows,
  );
}
