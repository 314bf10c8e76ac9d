import type { VNode } from 'preact';
import { meetingApi, write } from '../state/api.ts';
import { DRAFT_KEYS } from '../state/form-drafts.ts';
import { useDraft } from '../state/stored.ts';
import type { MeetingDetail } from '../types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form, TextBox } from '../ui/form.tsx';

const BLANK = { title: '', text: '', to: '', maxMinutes: '120' };

export function AssignDialog({ meeting, onClose }: { meeting: MeetingDetail; onClose(): void }): VNode {
  const { fields, edit, sent } = useDraft(DRAFT_KEYS.assignment(meeting.id), BLANK);
  const seated = meeting.seats.filter(({ status }) => status === 'seated').map(({ name }) => name);
  // One who has left stays chosen, so that the work does not go to anyone without a word.
  const names = new Set([...seated, fields.to].filter(Boolean));
  const finish = (): void => {
    sent();
    onClose();
  };
  const assign = (): Promise<void> => {
    const maxMinutes = fields.maxMinutes ? Number(fields.maxMinutes) : null;
    return write('POST', meetingApi(meeting.id, '/assignments'), { ...fields, maxMinutes }).then(finish);
  };
  return (
    <Dialog title="Assign work" onClose={onClose}>
      <Form submit="Assign" onSubmit={assign} onCancel={finish}>
        <label class="field">
          Title
          <input
            required
            autocomplete="off"
            value={fields.title}
            onInput={({ currentTarget }) => edit({ title: currentTarget.value })}
          />
        </label>
        <TextBox label="Brief" value={fields.text} onInput={(text) => edit({ text })} />
        <label class="field">
          Who does it
          <select value={fields.to} onChange={({ currentTarget }) => edit({ to: currentTarget.value })}>
            <option value="">Whoever claims it first</option>
            {[...names].map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          Minutes
          <input
            type="number"
            step="any"
            placeholder="No limit"
            value={fields.maxMinutes}
            onInput={({ currentTarget }) => edit({ maxMinutes: currentTarget.value })}
          />
          <small>After this much work, you are asked whether it should go on.</small>
        </label>
      </Form>
    </Dialog>
  );
}
