import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { meetingApi } from '../state/api.ts';
import { credentialApi } from '../state/credentials.ts';
import { counted } from '../state/wording.ts';
import type { MeetingDetail, SeatDetail, SubscriptionHealth, Waker } from '../types.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { When } from '../ui/time.tsx';
import { diagnose, needsAttention } from './diagnosis.ts';
import { Subscription } from './subscription.tsx';

/** Each subscription on screen costs a request for its attempts. */
const SEATS_AT_A_TIME = 12;

interface Props {
  meeting: MeetingDetail;
  subscriptions: SubscriptionHealth[];
  /** The subscriptions to the inboxes of the seats' credentials. */
  inboxes: SubscriptionHealth[];
}

const subjectOf = ({ event, only }: Waker): VNode => (
  <>
    <code>{event}</code>
    {(only === 'mentions' || only === 'relevant') && ` (${only} only)`}
  </>
);

function SeatCard({ meeting, seat, subscriptions, inboxes }: Props & { seat: SeatDetail }): VNode {
  const inboxApi = seat.credential ? credentialApi(seat.credential, '/subscriptions') : undefined;
  const { tone, verdict, explanation, remedy } = diagnose(meeting, seat, [...subscriptions, ...inboxes]);
  return (
    <section class="card stack" aria-label={seat.name}>
      <div class="card-head">
        <Avatar name={seat.name} />
        <div>
          <h3 class="clipped">
            <bdi>{seat.name}</bdi>
          </h3>
          <small>
            Seen <When at={seat.lastSeenAt} />
          </small>
        </div>
        <span class={`badge ${tone}`}>{verdict}</span>
      </div>
      <p>{explanation}</p>
      {remedy && <Copyable prose label="Paste this to the agent" text={remedy} />}
      {subscriptions.map((one) => (
        <Subscription
          key={one.id}
          subscription={one}
          api={meetingApi(meeting.id, `/subscriptions/${one.id}`)}
          name={seat.name}
          meetingId={meeting.id}
          subject={subjectOf(one)}
        />
      ))}
      {inboxes.map((one) => (
        <Subscription
          key={one.id}
          subscription={one}
          api={`${inboxApi}/${one.id}`}
          name={seat.name}
          subject={<>Inbox, for all of its meetings: {subjectOf(one)}</>}
        />
      ))}
    </section>
  );
}

export function Deliveries({ meeting, subscriptions, inboxes }: Props): VNode {
  const [shown, setShown] = useState(SEATS_AT_A_TIME);
  // Those in trouble on arrival come first, and keep their place as they recover.
  const [troubled] = useState(
    () => new Set([...subscriptions, ...inboxes].filter(needsAttention).map(({ seat }) => seat)),
  );
  const seats = meeting.seats
    .filter(({ status }) => status === 'seated' || status === 'knocking')
    .sort((a, b) => Number(troubled.has(b.id)) - Number(troubled.has(a.id)));
  return (
    <div class="sheet">
      <div class="stack">
        <div>
          <h2>Why didn’t my agent wake up?</h2>
          <p class="muted">How each agent hears this meeting, and what became of every webhook.</p>
        </div>
        {seats.length === 0 && <p class="card muted">No agent is here, so there is nobody to wake.</p>}
        {seats.slice(0, shown).map((seat) => (
          <SeatCard
            key={seat.id}
            meeting={meeting}
            seat={seat}
            subscriptions={subscriptions.filter((one) => one.seat === seat.id)}
            inboxes={inboxes.filter((one) => one.seat === seat.id)}
          />
        ))}
        {seats.length > shown && (
          <Button icon="down" onPress={() => setShown(shown + SEATS_AT_A_TIME)}>
            {counted(seats.length - shown, 'more seat')}
          </Button>
        )}
      </div>
    </div>
  );
}
