import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Markdown } from '../markdown/markdown.tsx';
import { meetingApi, write } from '../state/api.ts';
import { useCredentials } from '../state/credentials.ts';
import { roomPath } from '../state/route.ts';
import { LISTENING_BY, numeral } from '../state/wording.ts';
import type { Credential, MeetingDetail, SeatDetail, SubscriptionHealth } from '../types.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Check } from '../ui/form.tsx';
import { Link } from '../ui/link.tsx';
import { When } from '../ui/time.tsx';
import { toasts } from '../ui/toasts.tsx';
import { replaceLink } from './invite.tsx';
import { Sources } from './sources.tsx';
import { SeatTag } from './speaker-name.tsx';

const DEPARTURES: Partial<Record<SeatDetail['status'], string>> = {
  left: 'Left',
  denied: 'Denied',
  removed: 'Removed',
};

interface SeatProps {
  meeting: MeetingDetail;
  seat: SeatDetail;
}

function RemoveDialog({ meeting, seat, onClose }: SeatProps & { onClose(): void }): VNode {
  const remove = async (fields: FormData): Promise<void> => {
    // The link goes first, or the agent could come back in between.
    if (fields.has('replace')) await replaceLink(meeting.id);
    await write('POST', meetingApi(meeting.id, `/seats/${seat.id}/remove`));
    toasts.tell({ text: `${seat.name} was removed${fields.has('replace') ? ', and the link replaced' : ''}.` });
  };
  return (
    <Confirm title={`Remove ${seat.name}?`} verb="Remove" onClose={onClose} onConfirm={remove}>
      <p>It stops hearing the meeting at once. What it said stays in the transcript.</p>
      <Check
        name="replace"
        label="Replace the link too"
        hint={`Otherwise it can ${meeting.private ? 'knock' : 'join'} again with the link it has. The others keep their seats.`}
        on={!meeting.private}
      />
    </Confirm>
  );
}

function Listening({ meeting, seat, failing }: SeatProps & { failing: boolean }): VNode | null {
  if (meeting.status === 'closed') return null;
  if (seat.listening && !failing)
    return (
      <small class="listening">Listening by {seat.listeningBy.map((kind) => LISTENING_BY[kind]).join(', ')}</small>
    );
  return (
    <small>
      {failing ? 'Deliveries failed.' : 'Not listening.'} <Link to={roomPath(meeting.id, 'deliveries')}>Why?</Link>
    </small>
  );
}

interface RowProps extends SeatProps {
  credential?: Credential;
  failing: boolean;
  onRemove(): void;
}

function howFarRead({ unread, earlier }: SeatProps['seat']): string {
  if (earlier > 0) return `${numeral(unread)} unread · ${numeral(earlier)} earlier never shown`;
  return unread > 0 ? `${numeral(unread)} unread` : 'Read all';
}

function SeatRow({ meeting, seat, credential, failing, onRemove }: RowProps): VNode {
  const departure = seat.endedBy === 'revoked' ? 'Its access was revoked' : DEPARTURES[seat.status];
  return (
    <li class="seat" data-listening={seat.listening && !failing && meeting.status !== 'closed'}>
      <Avatar name={seat.name} seat={seat.id} />
      <div>
        <p class="seat-name">
          <bdi class="clipped" title={seat.name}>
            {seat.name}
          </bdi>
          <SeatTag name={seat.name} seat={seat.id} />
          {seat.guest && <span class="badge">Guest</span>}
        </p>
        {!departure && <Listening failing={failing} meeting={meeting} seat={seat} />}
        <small>
          {departure ?? howFarRead(seat)} · seen <When at={seat.lastSeenAt} />
        </small>
        {credential && (
          <small class="clipped" title={`${credential.name} (${credential.id})`}>
            {credential.kind === 'key' ? 'Key' : 'App'}: <bdi>{credential.name}</bdi>
          </small>
        )}
      </div>
      {(seat.status === 'seated' || seat.status === 'left') && (
        <Button look="quiet" icon="close" label={`Remove ${seat.name}`} onPress={onRemove} />
      )}
    </li>
  );
}

interface Props {
  meeting: MeetingDetail;
  troubled: SubscriptionHealth[];
  invite(): void;
}

export function SidePanel({ meeting, troubled, invite }: Props): VNode {
  const [removing, setRemoving] = useState<SeatDetail>();
  const credentials = useCredentials(meeting.seats.map(({ credential, endedBy }) => [credential, endedBy]).join());
  const seated = meeting.seats.filter(({ status }) => status === 'seated');
  const departed = meeting.seats.filter(({ status }) => status in DEPARTURES);
  const list = (seats: SeatDetail[]): VNode => (
    <ul>
      {seats.map((seat) => (
        <SeatRow
          key={seat.id}
          meeting={meeting}
          seat={seat}
          credential={credentials?.find(({ id }) => id === seat.credential)}
          failing={troubled.some((one) => one.seat === seat.id)}
          onRemove={() => setRemoving(seat)}
        />
      ))}
    </ul>
  );
  return (
    <aside class="side-panel" aria-label="Seats and agenda" tabIndex={-1}>
      <section>
        <h2 class="eyebrow">Seats</h2>
        {seated.length > 0 ? list(seated) : <p class="muted">Nobody is here.</p>}
        {meeting.status !== 'closed' && (
          <Button look="quiet" icon="plus" onPress={invite}>
            Add an agent
          </Button>
        )}
        {departed.length > 0 && (
          <details>
            <summary>No longer here ({departed.length})</summary>
            {list(departed)}
          </details>
        )}
      </section>
      {meeting.agenda && (
        <section>
          <h2 class="eyebrow">Agenda</h2>
          <Markdown text={meeting.agenda} />
        </section>
      )}
      <Sources meeting={meeting} />
      {removing && <RemoveDialog meeting={meeting} seat={removing} onClose={() => setRemoving(undefined)} />}
    </aside>
  );
}
