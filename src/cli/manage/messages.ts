import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { EarshotError } from '../../base/errors.ts';
import { Namesakes } from '../../base/namesakes.ts';
import { SECOND_MS } from '../../base/time.ts';
import { decodeUtf8 } from '../../base/utf8.ts';
import type { TranscriptLine, TranscriptPage } from '../../meetings/messages/lines.ts';
import type { SearchPage } from '../../meetings/messages/search.ts';
import type { MeetingDetail, SentNote } from '../../meetings/types.ts';
import { choice, wholeNumber } from '../options.ts';
import { indented, inert, inertLines, jsonLine, tell, write } from '../terminal.ts';
import { type Manager, queryString } from './command.ts';
import { meetingCommand, onMeeting } from './one-meeting.ts';

const HOLD_SECONDS = 25;
const SEATS_OPTION = ['--seats', 'add joins, leaves and removals, and the seat of each speaker'] as const;

export const textOrInput = async (text: string): Promise<string> =>
  text === '-' ? decodeUtf8(await buffer(process.stdin), 'Standard input') : text;

export function addMessageCommands(group: Command): void {
  meetingCommand(group, 'say', 'speak as the manager')
    .argument('<text...>', 'what to say; "-" reads standard input')
    .option('--to <name>', 'address someone; may be repeated', (name, names: string[] = []) => [...names, name])
    .option('--reply-to <seq>', 'answer this message, which addresses its author', wholeNumber)
    .option('--quiet', 'wake only those who listen for everything')
    .option('--idempotency-key <key>', 'say it only once, however often this is run')
    .action(
      onMeeting(async ({ api, show }, path, words: string[], options: object) => {
        const speech = { ...options, text: await textOrInput(words.join(' ')) };
        const said = await api.call<SentNote & { seq: number }>('POST', `${path}/messages`, speech);
        await show(said, ({ seq }) => `Said, as #${seq}.`);
        if (said.unknownNames) tell(`Nobody here is called ${inert(said.unknownNames.join(' or '))}.`);
      }),
    );
  meetingCommand(group, 'messages', 'print what was said; with --json, as JSON Lines')
    .option('--after <seq>', 'start after this message', wholeNumber)
    .option('-f, --follow', 'go on until the meeting closes')
    .option(...SEATS_OPTION)
    .action(onMeeting(printMessages));
  meetingCommand(group, 'search', 'print the newest messages that have all of these words')
    .argument('<words...>', 'letter case does not matter; an argument with spaces is a phrase')
    .option('--before <seq>', 'look only before this message', wholeNumber)
    .action(onMeeting(printMatches));
  meetingCommand(group, 'export', 'print the whole meeting as Markdown or JSON Lines')
    .addOption(choice('--format <format>', 'the default is markdown, or jsonl with --json', ['markdown', 'jsonl']))
    .option(...SEATS_OPTION)
    .option('--overview', 'start JSON Lines with the agenda, outcome, notes and assignments, as Markdown does')
    .action(onMeeting(printExport));
}

function describeLine(line: TranscriptLine, namesakes: Namesakes): string {
  const { seq, at, from, role, to, text, name, seat } = line;
  const speaker = role === 'agent' || role === 'integration' ? `${role} ${from}` : role;
  const tag = namesakes.tagOf(name ?? from, seat);
  const heading = `#${seq} ${at} ${speaker}${tag ? ` [${tag}]` : ''}${to.length > 0 ? ` to ${to.join(', ')}` : ''}`;
  return `${inert(heading)}\n${indented(text)}\n`;
}

async function printMatches(
  { api, json }: Manager,
  path: string,
  words: string[],
  { before }: { before?: number },
): Promise<void> {
  const q = words.map((word) => (/^[^"]*\s[^"]*$/.test(word) ? `"${word}"` : word)).join(' ');
  const page = await api.call<SearchPage>('GET', `${path}/search${queryString({ q, before })}`);
  if (json) return write(jsonLine(page));
  const namesakes = new Namesakes();
  await write(page.messages.map((line) => describeLine(line, namesakes)).join(''));
  if (page.messages.length === 0) tell('No message has all of these words.');
  if (page.hasMore) tell(`For older ones, add --before ${page.messages.at(-1)?.seq}.`);
}

async function throughOutages<Answer>(request: () => Promise<Answer>): Promise<Answer> {
  for (let failures = 0; ; failures++) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof EarshotError && error.code === 'unavailable')) throw error;
      if (failures === 0) tell('Earshot is away. Trying again; nothing will be missed.');
      await sleep(SECOND_MS);
    }
  }
}

async function printMessages(
  { api, json }: Manager,
  path: string,
  { after = 0, follow = false, seats }: { after?: number; follow?: boolean; seats?: true },
): Promise<void> {
  let open = follow && (await api.call<MeetingDetail>('GET', path)).status !== 'closed';
  const namesakes = new Namesakes();
  let page: TranscriptPage = { messages: [], after, hasMore: true };
  while (page.hasMore || open) {
    const query = queryString({ after: page.after, seats, timeoutSeconds: open ? HOLD_SECONDS : undefined });
    const fetchPage = (): Promise<TranscriptPage> => api.call('GET', `${path}/messages${query}`);
    page = await (follow ? throughOutages(fetchPage) : fetchPage());
    await write(page.messages.map((line) => (json ? jsonLine(line) : describeLine(line, namesakes))).join(''));
    open &&= !page.messages.some(({ kind }) => kind === 'closed');
  }
}

async function printExport(
  { api, json }: Manager,
  path: string,
  options: { format?: string; seats?: true; overview?: true },
): Promise<void> {
  const format = options.format ?? (json ? 'jsonl' : 'markdown');
  const { body } = await api.open('GET', `${path}/export${queryString({ ...options, format })}`);
  try {
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) await write(inertLines(text));
  } catch (error) {
    // How fetch reports an answer that broke off.
    throw error instanceof TypeError
      ? new EarshotError('unavailable', 'The export was cut short. Run it again.')
      : error;
  }
}
