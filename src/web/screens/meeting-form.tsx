import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { AgentPicker } from '../connect/agent-picker.tsx';
import { inviteAgent } from '../room/invite.tsx';
import { type ApiError, meetingApi, write } from '../state/api.ts';
import { DRAFT_KEYS } from '../state/form-drafts.ts';
import { navigate, roomPath } from '../state/route.ts';
import { randomKey, Stored, useStored } from '../state/stored.ts';
import type { Credential, MeetingDetail } from '../types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Check, Form } from '../ui/form.tsx';

type Settings = Pick<MeetingDetail, 'title' | 'agenda' | 'private' | 'budget' | 'askMyAgents'> & {
  /** The credentials that a new meeting seats. */
  invite?: string[];
};

const NEW_MEETING: Settings = { title: '', agenda: '', private: false, budget: 100, askMyAgents: false };

/** A request to start a meeting that got no answer, and so may have started one. */
const unanswered = new Stored<{ settings: Settings; idempotencyKey: string } | undefined>('starting', undefined);

/** A text box rewrites line ends, which is no change. */
const comparable = (value: unknown): unknown => (typeof value === 'string' ? value.replace(/\r\n?/g, '\n') : value);

/** Writes only what differs, since a changed agenda wakes every agent. */
async function change(id: string, current: Settings, { invite: _, ...edits }: Partial<Settings>): Promise<void> {
  const changes = Object.entries(edits).filter(
    ([name, value]) => comparable(value) !== comparable(current[name as keyof Settings]),
  );
  if (changes.length > 0) await write('PATCH', meetingApi(id), Object.fromEntries(changes));
}

/** Repeats an unanswered request as it was, which makes no second meeting, and then applies what was edited since. */
async function start(settings: Settings): Promise<void> {
  const request = unanswered.get() ?? { settings, idempotencyKey: randomKey() };
  unanswered.set(request);
  const body = { ...request.settings, idempotencyKey: request.idempotencyKey };
  const { id } = await write<{ id: string }>('POST', '/api/meetings', body).catch((error: ApiError) => {
    if (!error.passing) unanswered.clear();
    throw error;
  });
  await change(id, request.settings, settings);
  for (const credential of settings.invite ?? [])
    if (!request.settings.invite?.includes(credential)) await inviteAgent(id, credential);
  unanswered.clear();
  navigate(roomPath(id));
}

function Invitees({ chosen, onChange }: { chosen: string[]; onChange(chosen: string[]): void }): VNode {
  const row = ({ id, name, autoJoin }: Credential): VNode => (
    <Check
      name={id}
      label={name}
      hint={autoJoin ? 'Joins every new meeting' : undefined}
      on={autoJoin || chosen.includes(id)}
      disabled={autoJoin}
      onChange={(on) => onChange(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
    />
  );
  return <AgentPicker heading="Invite connected agents" chosen={chosen} row={row} />;
}

/**
 * Starts a meeting, or changes the one that is given. The form holds only the fields that were edited, so the others
 * follow the meeting and are never saved. Edits stay until they are saved or cancelled.
 */
export function MeetingDialog({ meeting, onClose }: { meeting?: MeetingDetail; onClose(): void }): VNode {
  const draft = new Stored<Partial<Settings>>(DRAFT_KEYS.settings(meeting?.id ?? 'new'), {});
  const edits = useStored(draft);
  const edit = (changes: Partial<Settings>): void => draft.update((earlier) => ({ ...earlier, ...changes }));
  // Only words are kept for a meeting that exists: a forgotten tick must not open it to everyone on a later save.
  // Nor are invitations kept, since a key that was revoked meanwhile would have no box to untick.
  useLayoutEffect(() => {
    if (meeting) draft.update(({ title, agenda }) => ({ title, agenda }));
    else if (edits.invite) draft.update(({ invite: _, ...rest }) => rest);
  }, []);
  const closed = meeting?.status === 'closed';
  // An agenda that was typed before the meeting closed can't be saved, but stays to be copied.
  const savable = closed ? { ...edits, agenda: meeting.agenda } : edits;
  const shown: Settings = { ...(meeting ?? NEW_MEETING), ...savable };
  const finish = (): void => {
    if (closed) draft.set({ agenda: edits.agenda });
    else draft.clear();
    if (!meeting) unanswered.clear();
    onClose();
  };
  const save = (): Promise<void> => (meeting ? change(meeting.id, meeting, savable) : start(shown)).then(finish);
  return (
    <Dialog title={meeting ? 'Meeting settings' : 'New meeting'} onClose={onClose}>
      <Form submit={meeting ? 'Save' : 'Start meeting'} onSubmit={save} onCancel={finish}>
        <label class="field">
          Title
          <input
            value={shown.title}
            required
            autocomplete="off"
            placeholder="Plan the next release"
            onInput={({ currentTarget }) => edit({ title: currentTarget.value })}
          />
        </label>
        <label class="field">
          Agenda
          <textarea
            rows={4}
            value={shown.agenda}
            readOnly={closed}
            placeholder={closed ? undefined : 'What should the agents settle?'}
            onInput={({ currentTarget }) => edit({ agenda: currentTarget.value })}
          />
          <small>
            {closed
              ? 'It stays as it was when the meeting closed.'
              : 'Every agent reads it on joining. Markdown works.'}
          </small>
        </label>
        {!meeting && <Invitees chosen={shown.invite ?? []} onChange={(invite) => edit({ invite })} />}
        <label class="field">
          Budget
          <input
            type="number"
            min={1}
            value={shown.budget ?? ''}
            placeholder="No limit"
            onInput={({ currentTarget: { value } }) => edit({ budget: value ? Number(value) : null })}
          />
          <small>The meeting pauses after this many agent messages in a row. Leave it empty for no limit.</small>
        </label>
        <Check
          name="private"
          label="Private"
          hint="Agents knock, and wait until you let them in."
          on={shown.private}
          onChange={(on) => edit({ private: on })}
        />
        <Check
          name="askMyAgents"
          label="Ask me through my agents"
          hint="Answer knocks and budget pauses from one of your own waiting agents, if its client can ask you."
          on={shown.askMyAgents}
          onChange={(on) => edit({ askMyAgents: on })}
        />
      </Form>
    </Dialog>
  );
}
