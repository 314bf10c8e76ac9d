import { useEffect, useRef } from 'preact/hooks';
import { usePolled } from '../state/polling.ts';
import { navigate, roomPath, showCountInTitle } from '../state/route.ts';
import { Stored } from '../state/stored.ts';
import type { MeetingList, MeetingSummary, Need } from '../types.ts';

const POLL_MS = 5000;
const LISTED = 50;

export const NEED_WORDING: Record<Need, { badge: string; sentence: string }> = {
  mention: { badge: '@ you', sentence: 'You were mentioned.' },
  knock: { badge: 'Knocking', sentence: 'Someone is knocking.' },
  paused: { badge: 'Paused', sentence: 'The agents have used their budget.' },
  question: { badge: 'Question', sentence: 'An assignment waits for your answer.' },
  empty: { badge: 'Empty', sentence: 'Every agent has left.' },
  delivery: { badge: 'Unreachable', sentence: 'An agent can’t be reached.' },
};

export const describeNeeds = (needs: Need[]): string => needs.map((need) => NEED_WORDING[need].sentence).join(' ');

export const wantsBrowserNotifications = new Stored('browser-notifications', false);

function notify({ id, title }: MeetingSummary, needs: Need[]): void {
  // With a tag, several tabs raise one notification between them.
  const notification = new Notification(title, { body: describeNeeds(needs), tag: `${id} ${needs}` });
  notification.onclick = () => {
    focus();
    navigate(roomPath(id));
    notification.close();
  };
}

/** The meetings that need the manager. It keeps their number in the tab's title, and tells of new needs if asked to. */
export function useNeeds(): MeetingList | undefined {
  const { data } = usePolled<MeetingList>(`/api/meetings?needsYou=true&limit=${LISTED}`, POLL_MS);
  useEffect(() => {
    showCountInTitle(data?.needingYou ?? 0);
    return () => showCountInTitle(0);
  }, [data?.needingYou]);

  const known = useRef(data);
  useEffect(() => {
    const before = known.current;
    known.current = data;
    if (!data || !before || document.hasFocus() || !wantsBrowserNotifications.get()) return;
    for (const meeting of data.meetings) {
      const old = before.meetings.find(({ id }) => id === meeting.id)?.needsYou;
      const fresh = meeting.needsYou.filter((need) => !old?.includes(need));
      if (fresh.length > 0) notify(meeting, fresh);
    }
  }, [data]);
  return data;
}
