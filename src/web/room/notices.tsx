import type { VNode } from 'preact';
import { meetingApi, write } from '../state/api.ts';
import { counted } from '../state/wording.ts';
import type { MeetingDetail, SeatDetail } from '../types.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';

export function PauseNotice({ meeting }: { meeting: MeetingDetail }): VNode {
  const byBudget = meeting.pausedBy === 'budget';
  return (
    <div role="alert">
      {meeting.status === 'paused' && (
        <div class="notice pause">
          <Icon name="pause" />
          <p>
            <strong>{byBudget ? 'Paused: the agents are waiting for you.' : 'You paused this meeting.'}</strong>
            <small>
              {byBudget
                ? `They sent ${counted(meeting.budgetUsed, 'message')} in a row. Speak or resume to go on.`
                : 'Agents hear you, but can’t speak until you resume.'}
            </small>
          </p>
          <Button
            label="Resume meeting"
            onPress={() => write('POST', meetingApi(meeting.id, '/resume'))}
            meaning="resume"
          >
            Resume
          </Button>
        </div>
      )}
    </div>
  );
}

function Knock({ meetingId, seat, position }: { meetingId: string; seat: SeatDetail; position: string }): VNode {
  const answer = (action: string) => () => write('POST', meetingApi(meetingId, `/seats/${seat.id}/${action}`));
  return (
    <div class="notice knock">
      <Avatar name={seat.name} />
      <p>
        <strong>
          <bdi>{seat.name}</bdi>
        </strong>{' '}
        <span>is knocking</span>
        <small>{seat.guest ? 'A guest, by the link' : 'A connected agent'}</small>
      </p>
      <Button label={`Deny ${seat.name}`} meaning={position} onPress={answer('deny')}>
        Deny
      </Button>
      <Button look="primary" label={`Admit ${seat.name}`} meaning={position} onPress={answer('admit')}>
        Admit
      </Button>
    </div>
  );
}

export function Knocks({ meeting }: { meeting: MeetingDetail }): VNode {
  const knocking = meeting.status === 'closed' ? [] : meeting.seats.filter(({ status }) => status === 'knocking');
  return (
    <div class="knocks" aria-live="polite" data-many={knocking.length > 2}>
      {knocking.length > 2 && <p class="knocks-count">{knocking.length} agents are knocking</p>}
      {knocking.map((seat, index) => (
        <Knock
          key={seat.id}
          meetingId={meeting.id}
          seat={seat}
          position={`${meeting.status} ${index} ${knocking.length > 2}`}
        />
      ))}
    </div>
  );
}
