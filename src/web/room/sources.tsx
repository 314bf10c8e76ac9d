import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { meetingApi, write } from '../state/api.ts';
import { useDetail } from '../state/polling.ts';
import type { MeetingDetail, NewSource, Source } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Form, Problem } from '../ui/form.tsx';
import { When } from '../ui/time.tsx';

function SourceAddress({ source }: { source: Source | NewSource }): VNode {
  const isNew = 'secret' in source;
  return (
    <div class="stack">
      <p class="muted">What is posted to this address is said in the meeting: text, JSON or a GitHub webhook.</p>
      <Copyable label="Address" text={source.url} />
      {isNew && <Copyable label="Secret for GitHub, shown only now" text={source.secret} />}
      {isNew && source.unknownNames.length > 0 && (
        <Problem text={`Nobody here is called ${source.unknownNames.join(' or ')} yet`} />
      )}
    </div>
  );
}

function SourceForm({ api, onMade }: { api: string; onMade(source: NewSource): void }): VNode {
  const make = async (fields: FormData): Promise<void> => {
    const to = String(fields.get('to'))
      .split(',')
      .filter((name) => name.trim());
    onMade(await write<NewSource>('POST', api, { name: fields.get('name'), to }));
  };
  return (
    <Form submit="Add source" onSubmit={make}>
      <p class="muted">A source lets another program, such as GitHub or your CI, speak in this meeting.</p>
      <label class="field">
        Name
        <input name="name" required autocomplete="off" placeholder="GitHub" />
      </label>
      <label class="field">
        Addressed to
        <input name="to" autocomplete="off" placeholder="Everyone" />
        <small>Names, with commas between them.</small>
      </label>
    </Form>
  );
}

/** The programs that speak in a meeting. */
export function Sources({ meeting }: { meeting: MeetingDetail }): VNode | null {
  const api = meetingApi(meeting.id, '/sources');
  const [shown, setShown] = useState<Source | NewSource | 'form'>();
  const [deleting, setDeleting] = useState<Source>();
  const sources = useDetail<{ sources: Source[] }>(api, [meeting.head, !shown, !deleting].join())?.sources ?? [];
  const closed = meeting.status === 'closed';
  if (closed && sources.length === 0) return null;
  return (
    <section>
      <h2 class="eyebrow">Sources</h2>
      <ul>
        {sources.map((source) => (
          <li key={source.id} class="seat">
            <div>
              <bdi class="seat-name">{source.name}</bdi>
              <small>
                To {source.to.join(', ') || 'everyone'} ·{' '}
                {source.lastMessageAt ? <When at={source.lastMessageAt} /> : 'nothing yet'}
              </small>
            </div>
            <Button look="quiet" icon="link" label={`Address of ${source.name}`} onPress={() => setShown(source)} />
            <Button look="quiet" icon="close" label={`Delete ${source.name}`} onPress={() => setDeleting(source)} />
          </li>
        ))}
      </ul>
      {!closed && (
        <Button look="quiet" icon="plus" onPress={() => setShown('form')}>
          Add a source
        </Button>
      )}
      {shown && (
        <Dialog title={shown === 'form' ? 'Add a source' : shown.name} onClose={() => setShown(undefined)}>
          {shown === 'form' ? <SourceForm api={api} onMade={setShown} /> : <SourceAddress source={shown} />}
        </Dialog>
      )}
      {deleting && (
        <Confirm
          title={`Delete ${deleting.name}?`}
          verb="Delete"
          onClose={() => setDeleting(undefined)}
          onConfirm={() => write('DELETE', `${api}/${deleting.id}`)}
        >
          <p>Its address stops working at once. What it said stays in the transcript.</p>
        </Confirm>
      )}
    </section>
  );
}
