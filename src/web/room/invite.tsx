import type { VNode } from 'preact';
import { AgentPicker } from '../connect/agent-picker.tsx';
import { meetingApi, write } from '../state/api.ts';
import { inviteSentence } from '../state/wording.ts';
import type { Credential, MeetingDetail } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';

export const replaceLink = (meetingId: string): Promise<unknown> => write('POST', meetingApi(meetingId, '/link'));

export const inviteAgent = (meetingId: string, credential: string): Promise<unknown> =>
  write('POST', meetingApi(meetingId, '/invite'), { credential });

export function Invite({ meeting }: { meeting: MeetingDetail }): VNode {
  const row = ({ id, name }: Credential): VNode => (
    <>
      <bdi class="clipped">{name}</bdi>
      {meeting.seats.some(({ credential, status }) => credential === id && status === 'seated') ? (
        <span class="badge good">Seated</span>
      ) : (
        <Button label={`Invite ${name}`} onPress={() => inviteAgent(meeting.id, id)}>
          Invite
        </Button>
      )}
    </>
  );
  return (
    <>
      <AgentPicker heading="Your connected agents" row={row} />
      <p class="muted">
        {meeting.private
          ? 'Whoever has the link can knock, and sees only the title until you let them in.'
          : 'Whoever has the link can join, and read everything that was said.'}
      </p>
      <Copyable prose label="Paste this to an agent" text={inviteSentence(meeting.link)} />
      <Copyable label="Link" text={meeting.link} />
    </>
  );
}

export function InviteDialog({ meeting, onClose }: { meeting: MeetingDetail; onClose(): void }): VNode {
  return (
    <Dialog title="Invite an agent" onClose={onClose}>
      <div class="stack">
        <Invite meeting={meeting} />
        <Form class="inline-form" look="plain" submit="Replace link" onSubmit={() => replaceLink(meeting.id)}>
          <small>A new link stops the old one from working. Agents that are here keep their seats.</small>
        </Form>
      </div>
    </Dialog>
  );
}
