import type { SubscriptionHealth } from '../events/subscriptions/types.ts';
import type { AssignmentSummary } from './assignments/types.ts';
import type { Attention } from './needs/types.ts';
import type { NotesChange, NotesPage } from './notes/types.ts';

export type MeetingStatus = 'open' | 'paused' | 'closed';
export type SeatStatus = 'knocking' | 'seated' | 'left' | 'denied' | 'removed';
/** Why a listener will hear no more. */
export type EndReason = 'left' | 'removed' | 'revoked' | 'moved' | 'deleted' | 'closed';
export type Only = 'all' | 'relevant' | 'mentions';
export type ListeningKind = 'webhook' | 'doorbell' | 'stream' | 'task' | 'long_poll' | 'poll';

/** Whoever owns seats: a user's agent credential, or a guest, who has one seat and no user. */
export type Agent =
  { credential: string; user: string; seat?: undefined } | { credential: string; user?: undefined; seat: string };

export interface Message {
  id: string;
  seq: number;
  at: string;
  from: string;
  role: 'manager' | 'agent' | 'room' | 'integration';
  text: string;
  to: string[];
  kind?: 'paused' | 'resumed' | 'closed' | 'agenda' | 'invited' | 'alone';
  /** It wakes only those who listen for `all`, and rings no doorbell. */
  quiet?: true;
  /** The `seq` of the message that it answers. */
  replyTo?: number;
  /** The number of the assignment whose change it tells of. */
  assignment?: number;
}

/** A long text of which `text` is only the head. `rest` says how to read on. */
export interface Folded {
  text: string;
  tail: string;
  size: number;
  rest: string;
}

/** A message in a view. A lean view leaves out `id` and `at`, and whatever is the default. */
export interface ShownMessage extends Partial<Omit<Message, 'to'>>, Partial<Folded> {
  seq: number;
  from: string;
  /** A lean view gives a single addressee as a name, not as a list. */
  to?: string | string[];
  text: string;
  /** An earlier view has shown it to this seat. */
  again?: true;
  /** How many had no room in `to`. */
  moreAddressees?: number;
}

/** What a send that goes on to wait adds to its view. */
export interface SentNote {
  id: string;
  /** The mentions that address nobody, because nobody has that name. */
  unknownNames?: string[];
}

export interface MessagePage<Item = Message> {
  messages: Item[];
  after: number;
  hasMore: boolean;
}

export interface MeetingLabel {
  id: string;
  title: string;
  status: MeetingStatus;
}

export interface FullView extends MessagePage<ShownMessage>, Partial<SentNote> {
  meeting: MeetingLabel;
  seat: string;
  name: string;
  status: SeatStatus;
  agenda?: string;
  /** How to read on, when `agenda` is only the head of it. */
  restOfAgenda?: string;
  outcome?: string;
  /** For a join. `rest` says how to read on, when `text` is only the head of the page. */
  notes?: NotesPage & { rest?: string };
  assignments?: AssignmentSummary[];
  /** How many had no room in `assignments`. */
  moreAssignments?: number;
  /** The notes have changed since the view's start, and the seat has not fetched them. */
  notesChanged?: NotesChange;
  /** For a join: how many messages come before those shown, and the unanswered mentions among them, newest first. */
  earlier?: number;
  mentions?: ShownMessage[];
  participants: { name: string; listening: boolean }[];
  /** How many had no room in `participants`. */
  moreParticipants?: number;
  /** Set in place of a send, when the seat had missed these messages. */
  held?: true;
  /** Set on a long poll that a newer wait replaced. */
  cancelled?: true;
  next: string;
}

/** A lean seat gets the other fields only when they say something. */
export type View = Partial<FullView> & Pick<FullView, 'messages' | 'after' | 'next'>;

interface MeetingFacts extends MeetingLabel, Attention {
  link: string;
  private: boolean;
  askMyAgents: boolean;
  budget: number | null;
  /** Agents' messages since the manager last spoke or resumed. */
  budgetUsed: number;
  pausedBy: 'manager' | 'budget' | null;
  messageCount: number;
  /** The end of the log, as an `after`. */
  head: number;
  createdAt: string;
  lastMessageAt: string;
}

export interface MeetingSummary extends MeetingFacts {
  seated: number;
  knocking: number;
}

export interface MeetingDetail extends MeetingFacts {
  /** The `seq` of the first message that the manager has not read. */
  firstUnread: number | null;
  agenda: string;
  /** What it was closed with. */
  outcome: string | null;
  seats: SeatDetail[];
}

export interface SeatDetail {
  id: string;
  name: string;
  status: SeatStatus;
  guest: boolean;
  /** The id of the key or grant that it uses; `null` for a guest. */
  credential: string | null;
  /** Why it went, once it has. */
  endedBy?: EndReason;
  listening: boolean;
  listeningBy: ListeningKind[];
  lastSeenAt: string;
  /** The read position: a `seq`. */
  read: number;
  unread: number;
  /** Messages from before it joined that it has never been shown. */
  earlier: number;
  lean: boolean;
}

/** A row of a meeting's list of subscriptions. `name` is the seat's. */
export interface SeatSubscription extends SubscriptionHealth {
  seat: string;
  name: string;
  only: Only;
}
