import type { SubscriptionHealth } from '../events/subscriptions/types.ts';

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
  kind?: 'paused' | 'resumed' | 'closed' | 'agenda' | 'invited';
  /** It wakes only those who listen for `all`, and rings no doorbell. */
  quiet?: true;
  /** The `seq` of the message that it answers. */
  replyTo?: number;
  /** The number of the assignment whose change it tells of. */
  assignment?: number;
}

export interface MessagePage {
  messages: Message[];
  after: number;
  hasMore: boolean;
}

export interface MeetingLabel {
  id: string;
  title: string;
  status: MeetingStatus;
}

export interface View extends MessagePage {
  meeting: MeetingLabel;
  seat: string;
  name: string;
  status: SeatStatus;
  agenda?: string;
  participants: { name: string; listening: boolean }[];
  /** Set on a long poll that a newer wait replaced. */
  cancelled?: true;
  next: string;
}

interface MeetingFacts extends MeetingLabel {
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
  agenda: string;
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
}

/** A row of a meeting's list of subscriptions. `name` is the seat's. */
export interface SeatSubscription extends SubscriptionHealth {
  seat: string;
  name: string;
  only: Only;
}
