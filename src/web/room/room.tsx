import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Deliveries } from '../deliveries/deliveries.tsx';
import { needsAttention } from '../deliveries/diagnosis.ts';
import { meetingApi } from '../state/api.ts';
import { usePolled } from '../state/polling.ts';
import { type RoomRoute, type RoomTab, roomPath, useTitle } from '../state/route.ts';
import type { MeetingDetail, SubscriptionHealth } from '../types.ts';
import { Cast } from '../ui/avatar.tsx';
import { Icon } from '../ui/icon.tsx';
import { Link } from '../ui/link.tsx';
import { Assignments } from '../work/assignments.tsx';
import { Notes } from '../work/notes.tsx';
import { Conversation } from './conversation.tsx';
import { Header } from './header.tsx';
import { InviteDialog } from './invite.tsx';
import { Knocks, PauseNotice } from './notices.tsx';
import { Unsendable } from './outgoing.tsx';
import { Search } from './search.tsx';
import { SidePanel } from './side-panel.tsx';

/** Reading and listening leave no mark in the log, so they are polled for. */
const POLL_MS = 2500;

const useSubscriptions = (path: string): SubscriptionHealth[] | undefined =>
  usePolled<{ subscriptions: SubscriptionHealth[] }>(path, POLL_MS).data?.subscriptions;

function titleOf({ title, status, seats }: MeetingDetail): string {
  if (status === 'paused') return `Paused · ${title}`;
  const knocking = status === 'open' && seats.some((seat) => seat.status === 'knocking');
  return knocking ? `Knocking · ${title}` : title;
}

function Tabs({ meeting, tab, troubled }: { meeting: MeetingDetail; tab: RoomTab; troubled: number }): VNode {
  const nav = useRef<HTMLElement>(null);
  // On a phone the tabs scroll sideways.
  useEffect(() => {
    nav.current?.querySelector('[aria-current]')?.scrollIntoView({ inline: 'center', block: 'nearest' });
  }, [tab]);
  return (
    <nav ref={nav} class="tabs" aria-label="This meeting">
      <Link to={roomPath(meeting.id)} current={tab === 'conversation'} class="conversation-tab">
        Conversation
      </Link>
      <Link to={roomPath(meeting.id, 'seats')} current={tab === 'seats'} class="seats-tab">
        Seats <span class="badge">{meeting.seats.filter(({ status }) => status === 'seated').length}</span>
      </Link>
      <Link to={roomPath(meeting.id, 'assignments')} current={tab === 'assignments'}>
        Assignments {meeting.needsYou.includes('question') && <span class="badge warn">Question</span>}
      </Link>
      <Link to={roomPath(meeting.id, 'notes')} current={tab === 'notes'}>
        Notes
      </Link>
      <Link to={roomPath(meeting.id, 'deliveries')} current={tab === 'deliveries'}>
        Deliveries {troubled > 0 && <span class="badge bad">{troubled} failing</span>}
      </Link>
      <Link to={roomPath(meeting.id, 'search')} current={tab === 'search'}>
        <Icon name="search" /> Search
      </Link>
    </nav>
  );
}

function Missing({ id }: { id: string }): VNode {
  return (
    <div class="welcome">
      <h1>There is no such meeting</h1>
      <p class="muted">It may have been deleted, or belong to another user.</p>
      <Unsendable meetingId={id} withOutbox />
      <Link to="/" class="button">
        All meetings
      </Link>
    </div>
  );
}

export function Room({ route }: { route: RoomRoute }): VNode {
  const { id, tab } = route;
  const { data: meeting, error } = usePolled<MeetingDetail>(meetingApi(id), POLL_MS);
  const subscriptions = useSubscriptions(meetingApi(id, '/subscriptions'));
  const inboxes = useSubscriptions(meetingApi(id, '/inbox-subscriptions')) ?? [];
  const [inviting, setInviting] = useState(false);
  const invite = (): void => setInviting(true);
  const [typed, setTyped] = useState(false);
  const cast = useMemo(() => meeting?.seats ?? [], [meeting?.seats.map(({ id, name }) => id + name).join('\n')]);
  const troubled = [...(subscriptions ?? []), ...inboxes].filter(needsAttention);
  useTitle(meeting && titleOf(meeting));
  if (error && !error.passing) return <Missing id={id} />;
  return (
    <div class="room" data-tab={tab}>
      {meeting && <Header meeting={meeting} invite={invite} typed={typed} setTyped={setTyped} />}
      {meeting && <Tabs meeting={meeting} tab={tab} troubled={troubled.length} />}
      <div role="status">
        {error && <p class="offline">Connection lost. Reconnecting, and you will miss nothing…</p>}
      </div>
      {meeting && (
        <Cast.Provider value={cast}>
          <PauseNotice meeting={meeting} />
          <Knocks meeting={meeting} />
          {tab === 'deliveries' && subscriptions && (
            <Deliveries meeting={meeting} subscriptions={subscriptions} inboxes={inboxes} />
          )}
          {tab === 'assignments' && <Assignments meeting={meeting} />}
          {tab === 'notes' && <Notes meeting={meeting} />}
          {/* Hidden under the other tabs, not removed, so that the reader comes back to it as it was. */}
          <div class="room-body" hidden={tab !== 'conversation' && tab !== 'seats'}>
            <Conversation meeting={meeting} route={route} typed={typed} />
            <SidePanel meeting={meeting} troubled={troubled} invite={invite} />
          </div>
          <Search meetingId={id} shown={tab === 'search'} />
          {inviting && <InviteDialog meeting={meeting} onClose={() => setInviting(false)} />}
        </Cast.Provider>
      )}
    </div>
  );
}
