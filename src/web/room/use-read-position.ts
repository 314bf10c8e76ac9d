import { useEffect, useRef, useState } from 'preact/hooks';
import { meetingApi, write } from '../state/api.ts';
import { sleep, useWork } from '../state/polling.ts';
import type { MeetingDetail, TranscriptLine } from '../types.ts';
import type { ScrollKeeper } from './scroll-keeper.ts';
import type { Stretch } from './stretch.ts';

const REPORT_MS = 500;

export const markRead = (meetingId: string, after: number): Promise<unknown> =>
  write('POST', meetingApi(meetingId, '/read'), { after });

const countsAsUnread = ({ role }: TranscriptLine): boolean => role === 'agent' || role === 'integration';

interface ReadPosition {
  /** Notes what is on screen. To be called on scrolling. */
  look(): void;
  /** Whether the reader has jumped past the first unread message. */
  skipped: boolean;
}

/** Moves the manager's read position up to the first message that has not been on screen. */
export function useReadPosition(meeting: MeetingDetail, keeper: ScrollKeeper, stretch?: Stretch): ReadPosition {
  const [seen] = useState(() => new Set<number>());
  const reached = useRef(0);
  const stored = useRef(0);
  const [skipped, setSkipped] = useState(false);
  stored.current = Math.max(stored.current, meeting.read);

  const look = (): void => {
    if (!stretch || document.hidden || document.querySelector('dialog[open]')) return;
    const inView = keeper.seqsInView();
    if (inView.length === 0) return;
    for (const seq of inView) seen.add(seq);
    let position = Math.max(reached.current, stored.current);
    const nextUnread = Math.max(position + 1, meeting.firstUnread ?? meeting.head + 1);
    const isLoaded = !stretch.hasEarlier || (stretch.messages[0]?.seq ?? 0) <= nextUnread;
    const unread = stretch.messages.filter((message) => message.seq > position && countsAsUnread(message));
    const firstUnseen = unread.find(({ seq }) => !seen.has(seq));
    if (isLoaded) position = unread.findLast(({ seq }) => seq < (firstUnseen?.seq ?? Infinity))?.seq ?? position;
    reached.current = position;
    for (const seq of seen) if (seq <= position) seen.delete(seq);
    setSkipped(meeting.unread > 0 && (!isLoaded || (firstUnseen?.seq ?? Infinity) < (inView[0] as number)));
  };
  useEffect(look);

  useWork(async (signal) => {
    while (!signal.aborted) {
      await sleep(REPORT_MS);
      const position = reached.current;
      if (position <= stored.current) continue;
      // After a failure, the next round tries again.
      if (await markRead(meeting.id, position).catch(() => false)) stored.current = Math.max(stored.current, position);
    }
  }, []);
  return { look, skipped };
}
