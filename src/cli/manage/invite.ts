import type { Command } from 'commander';
import type { InvitedSeat } from '../../meetings/invitations/invitations.ts';
import type { Api } from '../api.ts';
import { findCredential } from './one-key.ts';
import { meetingCommand, onMeeting } from './one-meeting.ts';

/** The ids of the keys and apps that were typed, if any were. */
export async function toInvitations(api: Api, typed: string[] | undefined): Promise<string[] | undefined> {
  return typed && Promise.all(typed.map(async (key) => (await findCredential(api, key)).id));
}

export function addInviteCommand(group: Command): void {
  meetingCommand(group, 'invite', 'seat one of your keys or apps at once, and wake it')
    .argument('<key>', 'its id or name')
    .option('--name <name>', "the seat's name (default: the key's)")
    .action(
      onMeeting(async ({ api, show }, path, typed: string, options: { name?: string }) => {
        const { id: credential } = await findCredential(api, typed);
        const invited = await api.call<InvitedSeat>('POST', `${path}/invite`, { credential, ...options });
        await show(invited, ({ name, seat }) => `${name} is seated as ${seat}.`);
      }),
    );
}
