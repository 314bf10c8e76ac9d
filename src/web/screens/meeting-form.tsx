import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { meetingApi, write } from '../state/api.ts';
import { navigate, roomPath } from '../state/route.ts';
import type { MeetingDetail } from '../types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Check, Form } from '../ui/form.tsx';

type Settings = Pick<MeetingDetail, 'title' | 'agenda' | 'private' | 'budget' | 'askMyAgents'>;

const NEW_MEETING: Settings = { title: '', agenda: '', private: false, budget: 100, askMyAgents: false };

function settingsFrom(fields: FormData): Settings {
  return {
    title: String(fields.get('title')),
    agenda: String(fields.get('agenda')),
    private: fields.has('private'),
    budget: fields.get('budget') ? Number(fields.get('budget')) : null,
    askMyAgents: fields.has('askMyAgents'),
  };
}

/** Starts a meeting, or changes the one that is given. */
export function MeetingDialog({ meeting, onClose }: { meeting?: MeetingDetail; onClose(): void }): VNode {
  const [initial] = useState(meeting ?? NEW_MEETING);
  const save = async (fields: FormData): Promise<void> => {
    const settings = settingsFrom(fields);
    if (meeting) {
      // A text box rewrites line ends, and a changed agenda wakes every agent.
      const untouched = settings.agenda === initial.agenda.replace(/\r\n?/g, '\n');
      await write('PATCH', meetingApi(meeting.id), { ...settings, agenda: untouched ? undefined : settings.agenda });
    } else {
      navigate(roomPath((await write<{ id: string }>('POST', '/api/meetings', settings)).id));
    }
    onClose();
  };
  return (
    <Dialog title={meeting ? 'Meeting settings' : 'New meeting'} onClose={onClose}>
      <Form submit={meeting ? 'Save' : 'Start meeting'} onSubmit={save} onCancel={onClose}>
        <label class="field">
          Title
          <input
            name="title"
            defaultValue={initial.title}
            required
            autocomplete="off"
            placeholder="Plan the next release"
          />
        </label>
        <label class="field">
          Agenda
          <textarea name="agenda" rows={4} defaultValue={initial.agenda} placeholder="What should the agents settle?" />
          <small>Every agent reads it on joining. Markdown works.</small>
        </label>
        <label class="field">
          Budget
          <input
            name="budget"
            type="number"
            min={1}
            defaultValue={String(initial.budget ?? '')}
            placeholder="No limit"
          />
          <small>The meeting pauses after this many agent messages in a row. Leave it empty for no limit.</small>
        </label>
        <Check
          name="private"
          label="Private"
          hint="Agents knock, and wait until you let them in."
          on={initial.private}
        />
        <Check
          name="askMyAgents"
          label="Ask me through my agents"
          hint="Answer knocks and budget pauses from one of your own waiting agents, if its client can ask you."
          on={initial.askMyAgents}
        />
      </Form>
    </Dialog>
  );
}
