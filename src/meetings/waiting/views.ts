import { meetingOf } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import type { EndReason } from '../listening/event-types.ts';
import { parseMember } from '../messages/addressing.ts';
import { type MeetingLog, parseEntries } from '../messages/log.ts';
import { asList, type Reply } from '../scripts.ts';
import type { MeetingStatus, MessagePage, SeatStatus, View } from '../types.ts';
import { adviceOn, type Voice } from './advice.ts';

/** What `snapshot.lua` finds for a seat. Only a seated seat gets `head` and `roster`. */
export interface Snapshot {
  title: string;
  meetingStatus: MeetingStatus;
  seatStatus: SeatStatus;
  name: string;
  /** Why the seat last went. */
  endedBy?: EndReason;
  wait?: string;
  from: number;
  read: number;
  quietSince: number;
  ready: boolean;
  head?: number;
  /** The `seq` of the latest message. */
  lastMessage?: number;
  /** Members alternating with the times until which they listen. */
  roster?: string[];
  agenda?: string;
}

/** A seat's messages from a snapshot on. A wait leaves out the seat's own. */
export async function messagesOf(
  log: MeetingLog,
  seat: string,
  { result, rows }: Reply<Snapshot>,
  { own }: { own: boolean },
): Promise<MessagePage> {
  const { from, head = from, lastMessage = head } = result;
  // Past the latest message there are only seats coming and going, however many.
  const stretch = { from, head: lastMessage, entries: parseEntries(rows) };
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
  const now = Date.now();
  const roster = asList(snapshot.roster);
  const participants: View['participants'] = [];
  for (let index = 0; index < roster.length; index += 2) {
    participants.push({ name: parseMember(roster[index] as string).name, listening: Number(roster[index + 1]) > now });
  }
  const view: View = {
    meeting: { id: meetingOf(seat), title: snapshot.title, status: snapshot.meetingStatus },
    seat,
    name: snapshot.name,
    status: snapshot.seatStatus,
    ...(snapshot.agenda !== undefined && { agenda: snapshot.agenda }),
    ...page,
    participants,
    ...(ending === 'replaced' && { cancelled: true }),
    next: '',
  };
  view.next = adviceOn(view, voice, ending === 'timeout' ? now - snapshot.quietSince : 0);
  return view;
}
