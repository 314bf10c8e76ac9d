import type { VNode } from 'preact';
import { meetingApi, write } from '../state/api.ts';
import { inviteSentence } from '../state/wording.ts';
import type { MeetingDetail } from '../types.ts';
import { Copyable } from '../ui/copy.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';

export const replaceLink = (meetingId: string): Promise<unknown> => write('POST', meetingApi(meetingId, '/link'));

export function Invite({ meeting }: { meeting: MeetingDetail }): VNode {
  return (
    <>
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
