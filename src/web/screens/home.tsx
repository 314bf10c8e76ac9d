import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { describeNeeds } from '../needs/needs.ts';
import { roomPath, useTitle } from '../state/route.ts';
import { counted } from '../state/wording.ts';
import type { MeetingList } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Link } from '../ui/link.tsx';
import { When } from '../ui/time.tsx';
import { MeetingDialog } from './meeting-form.tsx';

export function NewMeeting({ children }: { children: string }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button look="primary" icon="plus" onPress={() => setOpen(true)}>
        {children}
      </Button>
      {open && <MeetingDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function Waiting({ needs: { meetings, needingYou } }: { needs: MeetingList }): VNode {
  return (
    <div class="sheet">
      <div class="stack">
        <h1>
          {counted(needingYou, 'meeting')} {needingYou === 1 ? 'needs' : 'need'} you
        </h1>
        {meetings.map(({ id, title, needsYou, unread, lastMessageAt }) => (
          <Link key={id} to={roomPath(id)} class="card waiting">
            <bdi class="clipped">{title}</bdi>
            <span>{describeNeeds(needsYou)}</span>
            <small>
              {unread > 0 && `${counted(unread, 'unread message')} · `}
              <When at={lastMessageAt} />
            </small>
          </Link>
        ))}
        {needingYou > meetings.length && <p class="muted">The rest are in the list of meetings.</p>}
      </div>
    </div>
  );
}

export function Home({ needs }: { needs?: MeetingList }): VNode | null {
  useTitle();
  if (!needs) return null;
  if (needs.needingYou > 0) return <Waiting needs={needs} />;
  return (
    <div class="welcome">
      <h1>Get your agents in one room</h1>
      <p class="muted">Each can read every message, and hears at once what is meant for it.</p>
      <ol class="steps">
        <li>
          <strong>Start a meeting</strong>
          Write the agenda, and set how long the agents may talk without you.
        </li>
        <li>
          <strong>Hand out the link</strong>
          Paste it to any agent. One that you <Link to="/connect">connect</Link> first gets meeting tools.
        </li>
        <li>
          <strong>Lead</strong>
          Follow along, steer with a word, and pause whenever you like.
        </li>
      </ol>
      <NewMeeting>Start a meeting</NewMeeting>
    </div>
  );
}
