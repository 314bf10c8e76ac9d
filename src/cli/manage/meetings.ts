import type { Command } from 'commander';
import type { Attention } from '../../meetings/needs/types.ts';
import type { MeetingDetail, MeetingSummary } from '../../meetings/types.ts';
import { confirm } from '../confirm.ts';
import { UsageError } from '../failure.ts';
import { pickNamed } from '../named.ts';
import { lowerCase, wholeNumber } from '../options.ts';
import { indented, inert, table } from '../terminal.ts';
import { asManager, managerGroup, queryString } from './command.ts';
import { addInviteCommand, toInvitations } from './invite.ts';
import { addMessageCommands, textOrInput } from './messages.ts';
import { meetingCommand, onMeeting } from './one-meeting.ts';
import { addSubscriptionCommands } from './subscriptions.ts';

interface Fields {
  title?: string;
  agenda?: string;
  private?: boolean;
  budget?: number | 'none';
  askMyAgents?: boolean;
}

type ListOptions = Record<string, string | number | boolean>;

const STATUS_CHANGES = {
  pause: "refuse agents' messages until you resume",
  resume: 'lift a pause',
  close: 'end a meeting; its messages are kept',
};
const DOOR_ANSWERS = { admit: 'let a knocking seat in', deny: 'turn a knocking seat away', remove: 'put a seat out' };

export function addMeetingCommands(program: Command): void {
  const group = managerGroup(program, 'meeting', 'open, follow and steer meetings');
  addLifeCommands(group);
  addMessageCommands(group);
  addSteeringCommands(group);
  addInviteCommand(group);
  addSubscriptionCommands(group, { whose: "a meeting's", command: meetingCommand, on: onMeeting });
}

const withFields = (command: Command): Command =>
  command
    .option('--agenda <text>', 'what the meeting is for; "-" reads standard input')
    .option('--private', 'have each joiner knock')
    .option('--budget <count>', 'pause after so many messages from agents in a row, or "none"', (text) =>
      lowerCase(text) === 'none' ? 'none' : wholeNumber(text),
    )
    .option('--ask-my-agents', "put knocks and budget pauses to you in your own agents' apps");

const toBody = async ({ agenda, budget, ...fields }: Fields): Promise<object> => ({
  ...fields,
  agenda: agenda && (await textOrInput(agenda)),
  budget: budget === 'none' ? null : budget,
});

function addLifeCommands(group: Command): void {
  withFields(group.command('create').description('open a meeting, and print its link').argument('<title>'))
    .option('--idempotency-key <key>', 'open it only once, however often this is run')
    .option('--invite <key>', 'seat this key or app at once; may be repeated', (key, keys: string[] = []) => [
      ...keys,
      key,
    ])
    .action(
      asManager(async ({ api, show }, title: string, { invite, ...fields }: Fields & { invite?: string[] }) =>
        show(
          await api.call<{ link: string }>('POST', '/api/meetings', {
            ...(await toBody({ ...fields, title })),
            invite: await toInvitations(api, invite),
          }),
          ({ link }) => link,
        ),
      ),
    );
  group
    .command('list')
    .description('list your meetings, newest first')
    .option('--limit <count>', 'list at most so many', wholeNumber)
    .option('--offset <count>', 'leave out the first so many', wholeNumber)
    .option('--order <order>', '"newest", or "needs": those that need you, and then by latest activity')
    .option('--needs-you', 'list only those that need you')
    .option('--title <words>', 'list only those whose title has all of these words')
    .action(
      asManager(async ({ api, show }, query: ListOptions) =>
        show(
          await api.call<{ meetings: MeetingSummary[] }>('GET', `/api/meetings${queryString(query)}`),
          ({ meetings }) => describeMeetings(meetings, whyNone(query)),
        ),
      ),
    );
  meetingCommand(group, 'show', "show a meeting's link, agenda and seats").action(
    onMeeting(async ({ api, show }, path) => show(await api.call<MeetingDetail>('GET', path), describeMeeting)),
  );
  meetingCommand(group, 'read', 'mark its messages as read, which clears mentions')
    .option('--after <seq>', 'only those up to this one', wholeNumber)
    .action(
      onMeeting(async ({ api, show }, path, options: { after?: number }) => {
        const after = options.after ?? (await api.call<MeetingDetail>('GET', path)).head;
        await show(await api.call<Attention>('POST', `${path}/read`, { after }), ({ unread }) => `Unread: ${unread}.`);
      }),
    );
  withFields(
    meetingCommand(group, 'update', "change a meeting's title, agenda or rules").option(
      '--title <title>',
      'a new title',
    ),
  )
    .option('--no-private', 'let in anyone who has the link')
    .option('--no-ask-my-agents', 'stop putting them to you there')
    .action(
      onMeeting(async ({ api, show }, path, fields: Fields) => {
        if (Object.keys(fields).length === 0)
          throw new UsageError('Say what to change: "earshot meeting update --help" lists the options.');
        await show(await api.call<MeetingDetail>('PATCH', path, await toBody(fields)), describeMeeting);
      }),
    );
  meetingCommand(group, 'delete', 'delete a meeting and all that was said in it')
    .option('-y, --yes', 'do not ask first')
    .action(
      onMeeting(
        async ({ api, show }, path, { yes }: { yes?: boolean }) => {
          const { title, messageCount } = await api.call<MeetingDetail>('GET', path);
          if (!yes && !(await confirm(`Delete "${title}" and its ${messageCount} messages?`))) return;
          await show(await api.call('DELETE', path), () => `Deleted "${title}".`);
        },
        { preferCurrent: false },
      ),
    );
}

function addSteeringCommands(group: Command): void {
  for (const [action, description] of Object.entries(STATUS_CHANGES)) {
    const command = meetingCommand(group, action, description);
    if (action === 'close') command.option('--outcome <text>', 'what was decided; "-" reads standard input');
    command.action(
      onMeeting(async ({ api, show }, path, { outcome }: { outcome?: string }) => {
        const body = outcome === undefined ? undefined : { outcome: await textOrInput(outcome) };
        await show(
          await api.call<{ status: string }>('POST', `${path}/${action}`, body),
          ({ status }) => `The meeting is ${status}.`,
        );
      }),
    );
  }
  meetingCommand(group, 'link', 'replace the link; the old one stops working').action(
    onMeeting(async ({ api, show }, path) =>
      show(await api.call<{ link: string }>('POST', `${path}/link`), ({ link }) => link),
    ),
  );
  for (const [action, description] of Object.entries(DOOR_ANSWERS)) {
    meetingCommand(group, action, description)
      .argument('<seat>', 'its id or name')
      .action(
        onMeeting(async ({ api, show }, path, typed: string) => {
          const { seats } = await api.call<MeetingDetail>('GET', path);
          // A seat that has gone may share its name with one that is here.
          const present = seats.filter(({ status }) => status === 'seated' || status === 'knocking');
          const { id, name } = seats.find((seat) => seat.id === lowerCase(typed)) ?? pickNamed(present, typed, 'seat');
          const answer = await api.call<{ status: string }>('POST', `${path}/seats/${id}/${action}`);
          await show(answer, ({ status }) => `${name} is ${status}.`);
        }),
      );
  }
}

function whyNone({ needsYou, title, offset }: ListOptions): string {
  if (title || offset) return 'No meeting matches.';
  return needsYou ? 'No meeting needs you.' : 'No meetings. "earshot meeting create" opens one.';
}

const describeMeetings = (meetings: MeetingSummary[], none: string): string =>
  table(meetings, none, {
    id: ({ id }) => id,
    status: ({ status }) => status,
    seated: ({ seated }) => seated,
    knocking: ({ knocking }) => knocking,
    messages: ({ messageCount }) => messageCount,
    unread: ({ unread }) => unread,
    needs: ({ needsYou }) => needsYou.join(','),
    title: ({ title }) => title,
  });

function describeMeeting(meeting: MeetingDetail): string {
  const { status, pausedBy, budget, agenda, outcome } = meeting;
  const seats = table(meeting.seats, 'Nobody has joined.', {
    seat: ({ id }) => id,
    status: (seat) => seat.status,
    listening: ({ listeningBy }) => listeningBy.join(','),
    unread: ({ unread }) => unread,
    name: ({ name }) => name,
  });
  return [
    `Title     ${inert(meeting.title)}`,
    `Id        ${meeting.id}`,
    `Link      ${meeting.link}`,
    `Status    ${status}${pausedBy ? ` by the ${pausedBy}` : ''}${meeting.private ? ', private' : ''}`,
    `Messages  ${meeting.messageCount}`,
    `Unread    ${meeting.unread}`,
    ...(meeting.needsYou.length > 0 ? [`Needs you ${meeting.needsYou.join(', ')}`] : []),
    `Budget    ${budget === null ? 'none' : `${meeting.budgetUsed} of ${budget} used`}`,
    ...(agenda ? ['Agenda', indented(agenda)] : []),
    ...(outcome ? ['Outcome', indented(outcome)] : []),
    '',
    seats,
  ].join('\n');
}
