import { meetingOf } from '../base/ids.ts';
import { LIMITS } from '../base/limits.ts';
import { parseMember } from './addressing.ts';
import { adviceOn, type Voice } from './advice.ts';
import type { EndReason } from './events.ts';
import { type MeetingLog, parseEntries } from './log.ts';
import { asList, type Reply } from './scripts.ts';
import type { MeetingStatus, MessagePage, SeatStatus, View } from './types.ts';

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
  /** Members alternating with the times until which they listen. */
  roster?: string[];
  agenda?: string;
}

/** A seat's messages from a snapshot on. A wait leaves out the seat's own. */
export function messagesOf(
  log: MeetingLog,
  seat: string,
  { result, rows }: Reply<Snapshot>,
  { own }: { own: boolean },
): Promise<MessagePage> {
  const stretch = { from: result.from, head: result.head ?? result.from, entries: parseEntries(rows) };
  return log.collect(meetingOf(seat), stretch, LIMITS.viewChars, own ? undefined : seat);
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
