import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { outbox } from '../state/outbox.ts';
import { usePolled } from '../state/polling.ts';
import { type Route, roomPath } from '../state/route.ts';
import { useStored } from '../state/stored.ts';
import { applyTheme, savedTheme, THEMES, type Theme } from '../state/theme.ts';
import { counted } from '../state/wording.ts';
import type { MeetingSummary } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/form.tsx';
import { Brand, Icon } from '../ui/icon.tsx';
import { Link } from '../ui/link.tsx';
import { When } from '../ui/time.tsx';
import { NewMeeting } from './home.tsx';

const POLL_MS = 5000;
const LISTED = 50;

function MeetingRow({ meeting, current }: { meeting: MeetingSummary; current: boolean }): VNode {
  const { id, title, status, seated, knocking, lastMessageAt } = meeting;
  const notSent = useStored(outbox).some(({ meetingId, failure }) => meetingId === id && failure?.final);
  const waitsForManager = status === 'paused' || (status === 'open' && knocking > 0);
  return (
    <li>
      <Link to={roomPath(id)} current={current} class={`meeting-row ${status}`}>
        <bdi class="clipped">{title}</bdi>
        <small>
          <span class="clipped">
            {status === 'closed' ? 'Closed' : counted(seated, 'agent')}
            {!waitsForManager && (
              <>
                {' '}
                · <When at={lastMessageAt} />
              </>
            )}
          </span>
          {notSent && <span class="badge bad">Not sent</span>}
          {status === 'paused' && <span class="badge warn">Paused</span>}
          {status !== 'closed' && knocking > 0 && <span class="badge good">{knocking} knocking</span>}
        </small>
      </Link>
    </li>
  );
}

function MeetingList({ currentId }: { currentId?: string }): VNode {
  const [offset, setOffset] = useState(0);
  const { data, error } = usePolled<{ meetings: MeetingSummary[]; hasMore: boolean }>(
    `/api/meetings?limit=${LISTED}&offset=${offset}`,
    POLL_MS,
  );
  return (
    <div class="meeting-list" key={offset}>
      {!data && <Problem text={error?.message} />}
      {offset > 0 && (
        <Button look="quiet" icon="up" onPress={() => setOffset(offset - LISTED)}>
          Newer meetings
        </Button>
      )}
      {data?.meetings.length === 0 && offset === 0 && (
        <p class="muted">No meetings yet. Start one, and hand its link to your agents.</p>
      )}
      <ul>
        {data?.meetings.map((meeting) => (
          <MeetingRow key={meeting.id} meeting={meeting} current={meeting.id === currentId} />
        ))}
      </ul>
      {data?.hasMore && (
        <Button look="quiet" icon="down" onPress={() => setOffset(offset + LISTED)}>
          Older meetings
        </Button>
      )}
    </div>
  );
}

function ThemeButton(): VNode {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] as Theme;
  const change = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return <Button look="quiet" icon={theme} label={`Theme: ${theme}. Switch to ${next}`} onPress={change} />;
}

export function Sidebar({ route, signOut }: { route: Route; signOut(): Promise<void> }): VNode {
  return (
    <nav class="sidebar" aria-label="Meetings">
      <Link to="/">
        <Brand />
      </Link>
      <NewMeeting>New meeting</NewMeeting>
      <MeetingList currentId={route.screen === 'room' ? route.id : undefined} />
      <div class="sidebar-foot">
        <Link to="/connect" class="button quiet" current={route.screen === 'connect'}>
          <Icon name="plug" />
          Connect
        </Link>
        <ThemeButton />
        <Button look="quiet" icon="exit" label="Sign out" onPress={signOut} />
      </div>
    </nav>
  );
}
