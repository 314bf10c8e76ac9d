import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Markdown } from '../markdown/markdown.tsx';
import { type ApiError, meetingApi, write } from '../state/api.ts';
import { DRAFT_KEYS } from '../state/form-drafts.ts';
import { usePolled } from '../state/polling.ts';
import { Stored, useStored } from '../state/stored.ts';
import type { MeetingDetail, NotesPage, NotesVersion } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Form, Problem, TextBox } from '../ui/form.tsx';
import { When } from '../ui/time.tsx';

const POLL_MS = 2500;

/** The manager's text, and the version that it was made from. */
interface Edit {
  text: string;
  base: NotesPage;
}

const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** What someone else has written since the edit began: all that they appended, or else each line that is new. */
function writtenSince({ base }: Edit, latest: NotesPage): string {
  if (latest.text.startsWith(`${base.text}\n`)) return latest.text.slice(base.text.length).trim();
  const known = new Set(linesOf(base.text));
  return linesOf(latest.text)
    .filter((line) => !known.has(line))
    .join('\n');
}

interface EditorProps {
  api: string;
  latest: NotesVersion;
  edit: Edit;
  draft: Stored<Edit | undefined>;
}

function Overtaken({ latest, edit, draft }: EditorProps): VNode {
  const theirs = writtenSince(edit, latest);
  const merge = (): void => draft.set({ text: [edit.text, theirs].filter(Boolean).join('\n'), base: latest });
  return (
    <div class="overtaken stack" role="status">
      <p>
        <strong>
          <bdi>{latest.by}</bdi> changed the notes while you were editing.
        </strong>{' '}
        {theirs ? 'These lines are new.' : 'No line is new, but some were removed or moved.'}
      </p>
      {theirs && <pre class="typed">{theirs}</pre>}
      <details>
        <summary>The notes as they are now</summary>
        <pre class="typed">{latest.text}</pre>
      </details>
      <Button onPress={merge}>{theirs ? 'Add them to my text' : 'Go on with my text'}</Button>
    </div>
  );
}

function Editor(props: EditorProps): VNode {
  const { api, latest, edit, draft } = props;
  const overtaken = latest.version > edit.base.version;
  // The answer to saving was lost, but the page was stored.
  useEffect(() => {
    if (overtaken && latest.text === edit.text) draft.clear();
  });
  const save = async (): Promise<void> => {
    const saved = await write<NotesPage>('PUT', api, { text: edit.text, version: edit.base.version }).catch(
      (error: ApiError) => {
        throw error.code === 'conflict' ? new Error('Not saved, because the notes have changed') : error;
      },
    );
    draft.update((now) => (now && now.text !== edit.text ? { ...now, base: saved } : undefined));
  };
  return (
    <Form key={edit.base.version} submit="Save notes" onSubmit={save} onCancel={() => draft.clear()}>
      <TextBox
        label="Notes, in Markdown"
        rows={14}
        value={edit.text}
        onInput={(text) => draft.set({ ...edit, text })}
      />
      {overtaken && <Overtaken {...props} />}
    </Form>
  );
}

export function Notes({ meeting }: { meeting: MeetingDetail }): VNode {
  const api = meetingApi(meeting.id, '/notes');
  const { data: latest, error } = usePolled<NotesVersion>(api, POLL_MS);
  const draft = new Stored<Edit | undefined>(DRAFT_KEYS.notes(meeting.id), undefined);
  const edit = useStored(draft);
  const closed = meeting.status === 'closed';
  return (
    <div class="sheet" tabIndex={-1}>
      <div class="stack">
        <div class="card-head">
          <div>
            <h2>Notes</h2>
            <p class="muted">One page for decisions, which every agent gets on joining. A change wakes nobody.</p>
          </div>
          {latest && !edit && !closed && (
            <Button onPress={() => draft.set({ text: latest.text, base: latest })}>Edit notes</Button>
          )}
        </div>
        {!latest && <Problem text={error?.message} />}
        {latest && edit && !closed && <Editor api={api} latest={latest} edit={edit} draft={draft} />}
        {latest && (!edit || closed) && (
          <div class="card stack notes">
            {latest.text ? <Markdown text={latest.text} /> : <p class="muted">Nothing is noted.</p>}
            {latest.at && (
              <small>
                Version {latest.version}, by <bdi>{latest.by}</bdi>, <When at={latest.at} />
              </small>
            )}
          </div>
        )}
        {edit && closed && <Copyable prose label="You had not saved this" text={edit.text} />}
      </div>
    </div>
  );
}
