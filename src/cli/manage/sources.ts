import type { Command } from 'commander';
import type { NewSource, Source } from '../../meetings/sources/types.ts';
import type { Api } from '../api.ts';
import { pickNamed } from '../named.ts';
import { inert, table } from '../terminal.ts';
import { managerGroup } from './command.ts';
import { meetingCommand, onMeeting } from './one-meeting.ts';

const sourcesAt = (api: Api, path: string): Promise<{ sources: Source[] }> => api.call('GET', `${path}/sources`);

export function addSourceCommands(program: Command): void {
  const group = managerGroup(program, 'source', 'let GitHub, CI and other programs speak in a meeting');
  meetingCommand(group, 'create', 'make an address to post to, and print it with its secret')
    .argument('<name>', 'whom its messages are from, such as CI')
    .option('--to <names...>', 'address its messages to these names, or to "manager" or "all"')
    .action(
      onMeeting(async ({ api, show }, path, name: string, { to }: { to?: string[] }) =>
        show(await api.call<NewSource>('POST', `${path}/sources`, { name, to }), describeNewSource),
      ),
    );
  meetingCommand(group, 'list', "list a meeting's sources").action(
    onMeeting(async ({ api, show }, path) => show(await sourcesAt(api, path), describeSources)),
  );
  meetingCommand(group, 'delete', 'stop a source; its messages stay')
    .argument('<source>', 'its id or name')
    .action(
      onMeeting(async ({ api, show }, path, typed: string) => {
        const { id, name } = pickNamed((await sourcesAt(api, path)).sources, typed, 'source');
        await show(await api.call('DELETE', `${path}/sources/${id}`), () => `Deleted ${inert(name)}.`);
      }),
    );
}

const describeNewSource = ({ url, secret, unknownNames }: NewSource): string =>
  [
    `URL     ${url}`,
    `Secret  ${secret}`,
    ...unknownNames.map((name) => `Nobody in the meeting is called "${inert(name)}" yet.`),
  ].join('\n');

const describeSources = ({ sources }: { sources: Source[] }): string =>
  table(sources, 'No sources. "earshot source create" makes one.', {
    id: ({ id }) => id,
    url: ({ url }) => url,
    last: ({ lastMessageAt }) => lastMessageAt,
    to: ({ to }) => to.join(', '),
    name: ({ name }) => name,
  });
