import { now } from '../../base/clock.ts';
import { meetingOf } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseEntries } from '../../events/log/entries.ts';
import { asList, type Reply } from '../../redis/commands.ts';
import type { MeetingEntry } from '../messages/entries.ts';
import type { MeetingLog } from '../messages/log.ts';
import { parseRoster } from '../seats/roster.ts';
import type { EndReason, MeetingStatus, MessagePage, SeatStatus, View } from '../types.ts';
import { adviceOn, type Voice } from './advice.ts';

/** What `snapshot.lua` finds for a seat. Only a seated seat gets the fields from `head` on. */
export interface Snapshot {
  title: string;
  meetingStatus: MeetingStatus;
  seatStatus: SeatStatus;
  name: string;
  /** Why the seat last went. */
  endedBy?: EndReason;
  /** The id of the seat's one wait. */
  wait?: string;
  from: number;
  read: number;
  quietSince: number;
  ready: boolean;
  head?: number;
  /** The `seq` of the latest message. */
  lastMessage?: number;
  /** The position that the entries in the reply's rows reach. */
  through?: number;
  roster?: string[];
  /** The ids of the present seats that are not listening. */
  notListening?: string[];
  agenda?: string;
}

/** A seat's messages from a snapshot on. A wait leaves out the seat's own. */
export async function messagesOf(
  log: MeetingLog,
  seat: string,
  { result, rows }: Reply<Snapshot>,
  { own }: { own: boolean },
): Promise<MessagePage> {
  const { from, head = from, lastMessage = head, through = from } = result;
  // Past the latest message there are only seats coming and going, however many.
  const stretch = { from, head: lastMessage, through, entries: parseEntries<MeetingEntry>(rows) };
  const page = await log.collect(meetingOf(seat), stretch, LIMITS.viewChars, own ? undefined : seat);
  return page.hasMore ? page : { ...page, after: head };
}

export function toView(
  seat: string,
  snapshot: Snapshot,
  page: MessagePage,
  voice: Voice,
  ending?: 'replaced' | 'timeout',
): View {
  const notListening = new Set(asList(snapshot.notListening));
  const view: View = {
    meeting: { id: meetingOf(seat), title: snapshot.title, status: snapshot.meetingStatus },
    seat,
    name: snapshot.name,
    status: snapshot.seatStatus,
    ...(snapshot.agenda !== undefined && { agenda: snapshot.agenda }),
    ...page,
    participants: parseRoster(snapshot.roster).map(({ seat, name }) => ({ name, listening: !notListening.has(seat) })),
    ...(ending === 'replaced' && { cancelled: true }),
    next: '',
  };
  view.next = adviceOn(view, voice, ending === 'timeout' ? now() - snapshot.quietSince : 0);
  return view;
}
