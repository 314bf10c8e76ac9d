import { now } from '../../base/clock.ts';
import { meetingOf } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseEntries } from '../../events/log/entries.ts';
import { asList, type Reply } from '../../redis/commands.ts';
import type { MeetingEntry, MessageEntry } from '../messages/entries.ts';
import type { MeetingLog } from '../messages/log.ts';
import { parseRoster } from '../seats/roster.ts';
import type { FullView, SentNote, ShownMessage, View } from '../types.ts';
import { adviceOn, type Voice } from './advice.ts';
import { fitEnvelope, roomForMessages } from './fitting.ts';
import { jsonBytes, type Showing, show } from './showing.ts';
import type { JoinSnapshot, Snapshot } from './snapshot.ts';

/** The client that a view is for. */
export interface Reader {
  voice: Voice;
  /** A model reads its results, so a seat that has not chosen becomes lean. */
  leanByDefault?: boolean;
  /** It cuts a result that is larger. */
  resultBytes?: number;
}

/** Why a view is given. */
export interface Occasion {
  /** `unread` is a read with no `after`, `held` a send that was held, and `replaced` a wait that a newer one ended. */
  call: 'join' | 'read' | 'unread' | 'wait' | 'held' | 'timeout' | 'replaced';
  sent?: SentNote;
  briefing?: Pick<FullView, 'notes' | 'assignments'>;
}

export interface Composed {
  view: View;
  showing: Showing;
}

type Found = Snapshot & Partial<JoinSnapshot>;

/** A join or a read, as against a wait. It shows the seat's own messages too. */
export const isReading = ({ call }: Occasion): boolean => call === 'join' || call === 'read' || call === 'unread';

/** A view with no messages yet. */
function envelopeOf(seat: string, snapshot: Found, { call, sent, briefing }: Occasion): FullView {
  const { agenda, outcome, earlier, notesChanged } = snapshot;
  const notListening = new Set(asList(snapshot.notListening));
  return {
    ...sent,
    ...(call === 'held' && { held: true }),
    meeting: { id: meetingOf(seat), title: snapshot.title, status: snapshot.meetingStatus },
    seat,
    name: snapshot.name,
    status: snapshot.seatStatus,
    ...(agenda !== undefined && { agenda }),
    ...(outcome !== undefined && { outcome }),
    ...briefing,
    ...(notesChanged && { notesChanged }),
    ...(earlier !== undefined && { earlier }),
    messages: [],
    after: snapshot.from,
    hasMore: false,
    participants: parseRoster(snapshot.roster).map(({ seat, name }) => ({ name, listening: !notListening.has(seat) })),
    ...(call === 'replaced' && { cancelled: true }),
    next: '',
  };
}

/** Leaves out what the seat knows already, and what only repeats a default. */
function toLean(full: FullView, { from, rosterSeq = 0, labelSeq = 0 }: Snapshot): View {
  const view: View = full;
  const isNew = (seq: number): boolean => from < seq && seq <= view.after;
  if (!view.hasMore) delete view.hasMore;
  // Only a seat's first view has the agenda, and everything in that one is news.
  if (full.agenda !== undefined) return view;
  delete view.seat;
  delete view.name;
  if (full.status === 'seated') delete view.status;
  if (full.meeting.status === 'open' && !isNew(labelSeq)) delete view.meeting;
  if (!isNew(rosterSeq) || full.participants.length === 0) delete view.participants;
  return view;
}

/** A wait that ends unanswered brings along what did not wake the seat. Under `mentions` that stays ahead of it. */
const hasMessages = ({ only }: Snapshot, { call }: Occasion): boolean =>
  call !== 'replaced' && (call !== 'timeout' || only === 'relevant');

export async function composeView(
  log: MeetingLog,
  seat: string,
  { result: snapshot, rows }: Reply<Found>,
  { voice, resultBytes }: Reader,
  occasion: Occasion,
): Promise<Composed> {
  const { from, head = from, lastMessage = head, through = from, lean = false } = snapshot;
  const { call } = occasion;
  const view = envelopeOf(seat, snapshot, occasion);
  const showing: Showing = { voice, lean, history: call === 'join' };
  // For other seats, a repeated call gives the same view. Only a read of what is unread repeats messages unasked.
  if (lean || call === 'unread') Object.assign(showing, { shown: snapshot.shown, gap: snapshot.gap });

  const mentions = parseEntries<MessageEntry>(asList(snapshot.mentions));
  const showMention = (entry: MessageEntry): ShownMessage =>
    show(entry, seat, { ...showing, shown: 0, textBytes: resultBytes && resultBytes / 16 });
  if (mentions.length > 0) view.mentions = mentions.map(showMention);
  let room: number = LIMITS.viewChars;
  if (resultBytes) {
    fitEnvelope(view, voice, resultBytes);
    ({ room, textBytes: showing.textBytes } = roomForMessages(view, resultBytes));
  }

  if (hasMessages(snapshot, occasion)) {
    // Past the latest message there are only seats coming and going, however many.
    const stretch = { from, head: lastMessage, through, entries: parseEntries<MeetingEntry>(rows) };
    const exceptFrom = isReading(occasion) ? undefined : seat;
    const page = await log.collectAs(meetingOf(seat), stretch, room, exceptFrom, (entry) => {
      const message = show(entry, seat, showing);
      return [message, lean || resultBytes ? jsonBytes(message) + 1 : entry.size];
    });
    Object.assign(view, page.hasMore ? page : { ...page, after: head });
  } else if (call === 'timeout' && snapshot.only === 'all') {
    view.after = head;
  }

  view.next = adviceOn(view, voice, {
    lean,
    alone: snapshot.alone,
    // Several agents can share a credential, so one that joins cannot count on the credential's listener. A chat can.
    wokenBy: call === 'join' && voice !== 'chat' ? undefined : snapshot.wokenBy,
    namesake: snapshot.namesake,
    timedOut: call === 'timeout',
    quietMs: call === 'timeout' ? now() - snapshot.quietSince : 0,
  });
  const isAtTheDoor = call === 'join' && view.status !== 'seated';
  return { view: lean && !isAtTheDoor ? toLean(view, snapshot) : view, showing };
}
