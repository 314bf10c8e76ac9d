import type { Command } from 'commander';
import { EarshotError } from '../../base/errors.ts';
import { linkCodeIn, MEETING_ID } from '../../base/ids.ts';
import type { MeetingSummary } from '../../meetings/types.ts';
import type { Api } from '../api.ts';
import { pickNamed } from '../named.ts';
import { lowerCase } from '../options.ts';
import { asManager, type Manager } from './command.ts';

interface Lookup {
  /** Whether a title that several meetings have means the one that is not closed. */
  preferCurrent: boolean;
}

/** Only a link's code counts. Its address may be anyone's, so the manager key never goes there. */
async function meetingIdOf(api: Api, typed: string, { preferCurrent }: Lookup): Promise<string> {
  if (MEETING_ID.test(lowerCase(typed))) return lowerCase(typed);
  const { meetings } = await api.call<{ meetings: MeetingSummary[] }>('GET', '/api/meetings');
  const code = linkCodeIn(typed);
  if (!code) {
    const named = meetings.map(({ id, title, status }) => ({ id, name: title, status }));
    const current = named.filter(({ name, status }) => status !== 'closed' && lowerCase(name) === lowerCase(typed));
    return pickNamed(preferCurrent && current.length > 0 ? current : named, typed, 'meeting').id;
  }
  const linked = meetings.find(({ link }) => link.endsWith(code));
  if (!linked)
    throw new EarshotError(
      'not_found',
      `None of your meetings at ${api.url} has this link. For another server, pass --url.`,
    );
  return linked.id;
}

/** A command whose first argument is a meeting. */
export const meetingCommand = (group: Command, name: string, description: string): Command =>
  group.command(name).description(description).argument('<meeting>', 'its id, link or title');

/** The action of such a command, which is given the meeting's path in the API. */
export function onMeeting<Given extends unknown[]>(
  action: (manager: Manager, path: string, ...given: Given) => Promise<void>,
  lookup: Lookup = { preferCurrent: true },
): (this: Command, meeting: string, ...given: Given) => Promise<void> {
  return asManager(async (manager, meeting: string, ...given: Given) =>
    action(manager, `/api/meetings/${await meetingIdOf(manager.api, meeting, lookup)}`, ...given),
  );
}
