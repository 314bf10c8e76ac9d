import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { describeNeeds, NEED_WORDING } from '../needs/needs.ts';
import { outbox } from '../state/outbox.ts';
import { usePolled } from '../state/polling.ts';
import { roomPath } from '../state/route.ts';
import { useStored } from '../state/stored.ts';
import { counted, numeral } from '../state/wording.ts';
import type { MeetingList, MeetingSummary } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/form.tsx';
import { Link } from '../ui/link.tsx';
import { When } from '../ui/time.tsx';

const POLL_MS = 5000;
const LISTED = 50;
/** A filter reads every title, so it waits for a pause in the typing. */
const TYPING_MS = 200;

interface RowProps {
  meeting: MeetingSummary;
  current: boolean;
  notSent: boolean;
}

function MeetingRow({ meeting, current, notSent }: RowProps): VNode {
  const { id, title, status, seated, knocking, lastMessageAt, unread, needsYou } = meeting;
  return (
    <li>
      <Link to={roomPath(id)} current={current} class={`meeting-row ${status}`}>
        <bdi class="clipped">{title}</bdi>
        {unread > 0 && (
          <span class="badge count">
            {numeral(unread)}
            <span class="unseen"> unread</span>
          </span>
        )}
        <small title={describeNeeds(needsYou) || undefined}>
          <span>
            {status === 'closed' ? 'Closed' : counted(seated, 'agent')} · <When at={lastMessageAt} />
          </span>
          {notSent && <span class="badge bad">Not sent</span>}
          {status === 'paused' && !needsYou.includes('paused') && <span class="badge">Paused</span>}
          {needsYou.map((need) => (
            <span key={need} class="badge warn">
              {need === 'knock' ? `${knocking} knocking` : NEED_WORDING[need].badge}
            </span>
          ))}
        </small>
      </Link>
    </li>
  );
}

/** Those that need the manager come first, and then the rest by their latest activity. */
export function Meetings({ currentId }: { currentId?: string }): VNode {
  const [typed, setTyped] = useState('');
  const [{ title, offset }, setQuery] = useState({ title: '', offset: 0 });
  useEffect(() => {
    if (typed.trim() === title) return;
    const timer = setTimeout(setQuery, TYPING_MS, { title: typed.trim(), offset: 0 });
    return () => clearTimeout(timer);
  }, [typed]);
  const query = new URLSearchParams({
    order: 'needs',
    limit: `${LISTED}`,
    offset: `${offset}`,
    ...(title && { title }),
  });
  const { data, error } = usePolled<MeetingList>(`/api/meetings?${query}`, POLL_MS);
  const refused = useStored(outbox).filter(({ failure }) => failure?.final);
  const isEmpty = data?.meetings.length === 0 && offset === 0;
  return (
    <>
      <input
        type="search"
        class="filter"
        aria-label="Filter meetings"
        placeholder="Filter meetings"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <div class="meeting-list" key={offset}>
        {!(data && error?.passing) && <Problem text={error?.message} />}
        {offset > 0 && (
          <Button look="quiet" icon="up" onPress={() => setQuery({ title, offset: offset - LISTED })}>
            Newer meetings
          </Button>
        )}
        {isEmpty && (
          <p class="muted">
            {title ? 'No title has these words.' : 'No meetings yet. Start one, and hand its link to your agents.'}
          </p>
        )}
        <ul>
          {data?.meetings.map((meeting) => (
            <MeetingRow
              key={meeting.id}
              meeting={meeting}
              current={meeting.id === currentId}
              notSent={refused.some(({ meetingId }) => meetingId === meeting.id)}
            />
          ))}
        </ul>
        {data?.hasMore && (
          <Button look="quiet" icon="down" onPress={() => setQuery({ title, offset: offset + LISTED })}>
            Older meetings
          </Button>
        )}
      </div>
    </>
  );
}
