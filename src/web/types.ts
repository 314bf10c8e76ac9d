// The page's only imports from the server's code.
import type { User } from '../auth/types.ts';

export type { Credential } from '../auth/types.ts';
export type { Attempt, FailureCategory, Health } from '../events/subscriptions/types.ts';
export type { TranscriptLine, TranscriptPage } from '../meetings/messages/lines.ts';
export type { SearchPage } from '../meetings/messages/search.ts';
export type { Invitation } from '../meetings/seats/seats.ts';
export type {
  ListeningKind,
  MeetingDetail,
  MeetingSummary,
  Message,
  MessagePage,
  SeatDetail,
  SeatSubscription as SubscriptionHealth,
} from '../meetings/types.ts';

export interface Session {
  user: User;
  publicUrl: string;
}
