import type { Credentials } from '../auth/credentials.ts';
import type { Sessions } from '../auth/sessions.ts';
import type { Tokens } from '../auth/tokens.ts';
import type { UserRemoval } from '../auth/user-removal.ts';
import type { Users } from '../auth/users.ts';
import type { Vault } from '../base/crypto.ts';
import type { Log } from '../base/log.ts';
import type { Metrics } from '../base/metrics.ts';
import type { Following } from '../events/subscriptions/following.ts';
import type { Inspection } from '../events/subscriptions/inspection.ts';
import type { Subscriptions } from '../events/subscriptions/subscriptions.ts';
import type { Speaking } from '../meetings/messages/speaking.ts';
import type { Transcript } from '../meetings/messages/transcript.ts';
import type { Meetings } from '../meetings/rooms/meetings.ts';
import type { Seats } from '../meetings/seats/seats.ts';
import type { Sources } from '../meetings/sources/sources.ts';
import type { Tasks } from '../meetings/waiting/tasks.ts';
import type { Waiting } from '../meetings/waiting/waiting.ts';
import type { Capacity } from '../redis/capacity.ts';
import type { Gate } from './gate.ts';
import type { HeldRequests } from './held-requests.ts';
import type { OpenRequests } from './open-requests.ts';

/** What the routes and the MCP handlers translate to. */
export interface Services {
  publicUrl: string;
  log: Log;
  metrics: Metrics;
  vault: Vault;
  capacity: Capacity;
  gate: Gate;
  held: HeldRequests;
  openRequests: OpenRequests;
  tokens: Tokens;
  users: Users;
  userRemoval: UserRemoval;
  credentials: Credentials;
  sessions: Sessions;
  meetings: Meetings;
  transcript: Transcript;
  seats: Seats;
  speaking: Speaking;
  sources: Sources;
  waiting: Waiting;
  tasks: Tasks;
  following: Following;
  subscriptions: Subscriptions;
  inspection: Inspection;
}
