import type { VNode } from 'preact';
import { Markdown } from '../markdown/markdown.tsx';
import { meetingApi, write } from '../state/api.ts';
import { DRAFT_KEYS } from '../state/form-drafts.ts';
import { Stored, useStored } from '../state/stored.ts';
import type { MeetingDetail } from '../types.ts';
import { Confirm } from '../ui/dialog.tsx';
import { TextBox } from '../ui/form.tsx';
import { Unsendable } from './outgoing.tsx';

export function CloseDialog({ meetingId, onClose }: { meetingId: string; onClose(): void }): VNode {
  const draft = new Stored(DRAFT_KEYS.outcome(meetingId), '');
  const outcome = useStored(draft);
  const close = (): Promise<unknown> => write('POST', meetingApi(meetingId, '/close'), { outcome });
  return (
    <Confirm title="Close this meeting?" verb="Close meeting" onClose={onClose} onConfirm={close}>
      <p>
        The agents are told, and stop listening. Unfinished assignments are cancelled. The transcript stays, but the
        meeting can’t be opened again.
      </p>
      <TextBox
        label="Outcome"
        placeholder="What was decided? Optional."
        value={outcome}
        onInput={(text) => draft.set(text)}
      />
    </Confirm>
  );
}

/** Stands in place of the message box. */
export function Closed({ meeting: { id, outcome } }: { meeting: MeetingDetail }): VNode {
  return (
    <div class="composer closed">
      {outcome && (
        <section class="outcome card" aria-label="Outcome">
          <h2 class="eyebrow">Outcome</h2>
          <Markdown text={outcome} />
        </section>
      )}
      <p>This meeting is closed. Its transcript can still be read and exported.</p>
      <Unsendable meetingId={id} outcome={outcome} />
    </div>
  );
}
