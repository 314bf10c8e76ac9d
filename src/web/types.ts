// The page's only imports from the server's code.
import type { User } from '../auth/types.ts';
import type { MeetingList as ListOf } from '../meetings/rooms/meeting-list.ts';
import type { MeetingSummary, SeatSubscription } from '../meetings/types.ts';

export type { Credential } from '../auth/types.ts';
export type {
  Attempt,
  FailureCategory,
  Health,
  SubscriptionHealth as WebhookHealth,
} from '../events/subscriptions/types.ts';
export type { AssignmentDetail, AssignmentPage } from '../meetings/assignments/types.ts';
export type { TranscriptLine, TranscriptPage } from '../meetings/messages/lines.ts';
export type { SearchPage } from '../meetings/messages/search.ts';
export type { Need } from '../meetings/needs/types.ts';
export type { NotesPage, NotesVersion } from '../meetings/notes/types.ts';
export type { NotifyAddress } from '../meetings/notify/types.ts';
export type { Invitation } from '../meetings/seats/seats.ts';
export type { NewSource, Source } from '../meetings/sources/types.ts';
export type {
  ListeningKind,
  MeetingDetail,
  MeetingSummary,
  Message,
  MessagePage,
  SeatDetail,
  SeatSubscription as SubscriptionHealth,
} from '../meetings/types.ts';

export type MeetingList = ListOf<MeetingSummary>;

/** A subscription that wakes a seat: its own, or that of its credential's inbox. */
export type Waker = Omit<SeatSubscription, 'seat' | 'name'>;

export interface Session {
  user: User;
  publicUrl: string;
}
