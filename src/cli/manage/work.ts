import { type Command, InvalidArgumentError } from 'commander';
import { EarshotError } from '../../base/errors.ts';
import type { AssignmentDetail, AssignmentPage } from '../../meetings/assignments/types.ts';
import type { NotesVersion } from '../../meetings/notes/types.ts';
import { UsageError } from '../failure.ts';
import { lowerCase, wholeNumber } from '../options.ts';
import { indented, inert, table } from '../terminal.ts';
import { type Manager, managerGroup, queryString } from './command.ts';
import { textOrInput } from './messages.ts';
import { meetingCommand, onMeeting } from './one-meeting.ts';

interface NewAssignment {
  text?: string;
  to?: string;
  maxMinutes?: number | 'none';
  idempotencyKey?: string;
}

const STEPS = {
  answer: { description: 'answer its question, or let it go on past its ceiling', text: '<text...>' },
  release: { description: 'take it from its owner, and open it to all', text: '[text...]' },
  cancel: { description: 'end it, and tell its owner to stop', text: '[text...]' },
};
const FROM_INPUT = '"-" reads standard input';

const assignmentNumber = (text: string): number => wholeNumber(text.replace('#', ''));

function minutes(text: string): number | 'none' {
  if (lowerCase(text) === 'none') return 'none';
  if (!(Number(lowerCase(text)) > 0)) throw new InvalidArgumentError('It must be a number above 0, or "none".');
  return Number(lowerCase(text));
}

export function addNotesCommands(program: Command): void {
  const group = managerGroup(program, 'notes', "read and edit a meeting's page of decisions");
  const change = async ({ api, show }: Manager, path: string, body: object): Promise<void> =>
    show(
      await api.call<NotesVersion>('PUT', `${path}/notes`, body),
      ({ version }) => `The notes are at version ${version}.`,
    );

  meetingCommand(group, 'show', 'print the notes; --json adds their version')
    .option('--at <version>', 'an earlier version', wholeNumber)
    .action(
      onMeeting(async ({ api, show }, path, { at }: { at?: number }) =>
        show(await api.call<NotesVersion>('GET', `${path}/notes${queryString({ version: at })}`), ({ text }) => text),
      ),
    );
  meetingCommand(group, 'append', 'add to the notes')
    .argument('<text...>', FROM_INPUT)
    .action(
      onMeeting(async (manager, path, words: string[]) =>
        change(manager, path, { append: await textOrInput(words.join(' ')) }),
      ),
    );
  meetingCommand(group, 'replace', 'replace the notes, unless someone has changed them since you read them')
    .argument('<text...>', FROM_INPUT)
    .option('--from <version>', 'the version that you read (default: 0, the empty page)', wholeNumber)
    .action(
      onMeeting(async (manager, path, words: string[], { from }: { from?: number }) =>
        change(manager, path, { text: await textOrInput(words.join(' ')), version: from ?? 0 }).catch((error) => {
          if (error.code !== 'conflict') throw error;
          const message = `The notes are no longer at version ${from ?? 0}. Read them with "earshot notes show --json", and pass their version as --from.`;
          throw from === undefined ? new UsageError(message) : new EarshotError('conflict', message);
        }),
      ),
    );
}

export function addAssignmentCommands(program: Command): void {
  const group = managerGroup(program, 'assignment', 'hand out work, follow it and answer its questions');
  const oneAssignment = (name: string, description: string): Command =>
    meetingCommand(group, name, description).argument('<assignment>', 'its number', assignmentNumber);

  meetingCommand(group, 'create', 'assign work')
    .argument('<title>')
    .option('--text <text>', `what is to be done; ${FROM_INPUT}`)
    .option('--to <name>', 'the one agent that may claim it')
    .option('--max-minutes <minutes>', 'pause it after so much work, or "none" (default: 120)', minutes)
    .option('--idempotency-key <key>', 'assign it only once, however often this is run')
    .action(
      onMeeting(async ({ api, show }, path, title: string, { text, maxMinutes, ...fields }: NewAssignment) => {
        const body = {
          ...fields,
          title,
          text: text && (await textOrInput(text)),
          maxMinutes: maxMinutes === 'none' ? null : maxMinutes,
        };
        await show(await api.call<AssignmentDetail>('POST', `${path}/assignments`, body), describeStatus);
      }),
    );
  meetingCommand(group, 'list', "list a meeting's assignments")
    .option('--unfinished', 'leave out those that have ended')
    .action(onMeeting(printAssignments));
  oneAssignment('show', 'show its brief, checkpoint, question and result').action(
    onMeeting(async ({ api, show }, path, number: number) =>
      show(await api.call<AssignmentDetail>('GET', `${path}/assignments/${number}`), describeAssignment),
    ),
  );
  for (const [action, { description, text }] of Object.entries(STEPS)) {
    oneAssignment(action, description)
      .argument(text, `what to tell the agents; ${FROM_INPUT}`)
      .action(
        onMeeting(async ({ api, show }, path, number: number, words: string[]) => {
          const body = { text: await textOrInput(words.join(' ')) };
          await show(
            await api.call<AssignmentDetail>('POST', `${path}/assignments/${number}/${action}`, body),
            describeStatus,
          );
        }),
      );
  }
}

async function printAssignments(
  { api, show }: Manager,
  path: string,
  { unfinished }: { unfinished?: true },
): Promise<void> {
  const assignments: AssignmentDetail[] = [];
  for (let page = { after: 0, hasMore: true }; page.hasMore; ) {
    const next = await api.call<AssignmentPage>(
      'GET',
      `${path}/assignments${queryString({ after: page.after, unfinished })}`,
    );
    assignments.push(...next.assignments);
    page = next;
  }
  await show({ assignments }, () =>
    table(assignments, 'No assignments.', {
      '#': ({ assignment }) => assignment,
      status: ({ status, needsYou }) => (needsYou ? 'needs you' : status),
      asker: ({ asker }) => asker,
      owner: ({ owner, to }) => owner ?? (to && `for ${to}`),
      title: ({ title }) => title,
    }),
  );
}

const describeStatus = ({ assignment, status }: AssignmentDetail): string => `Assignment ${assignment} is ${status}.`;

function describeAssignment(detail: AssignmentDetail): string {
  const {
    assignment,
    title,
    status,
    asker,
    to,
    owner,
    ceilingAt,
    text: brief,
    checkpoint,
    question,
    answer,
    result,
  } = detail;
  const facts = Object.entries({ status, asker, for: to, owner, 'pauses at': ceilingAt });
  const texts = Object.entries({ brief, checkpoint, question, answer, result });
  return [
    inert(`Assignment ${assignment}: ${title}`),
    ...facts.flatMap(([label, value]) => (value ? inert(`${label}: ${value}`) : [])),
    ...texts.flatMap(([label, text]) => (text ? `${label}:\n${indented(text)}` : [])),
  ].join('\n');
}
