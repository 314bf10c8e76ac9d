import type { Interest } from '../stream-kinds.ts';

export type FailureCategory =
  'connection_refused' | 'timeout' | 'tls_error' | 'http_4xx' | 'http_5xx' | 'challenge_failed';

/** How the subscriber's dialect shapes what is sent. */
export interface Wire {
  /** Whether `eventId` repeats `webhook-id`. */
  equalIds: boolean;
  /** The error code of a `terminated`. Without one, neither that nor `gap` is sent. */
  terminatedCode?: number;
}

/** Something that a request asked of a lane. Only the lease holder changes progress, so it is the one to apply it. */
export interface Action {
  number: number;
  type: 'refresh' | 'replay' | 'skip' | 'revive';
  seqs?: number[];
}

/** The events that a subscription expired without. Its subscriber gets them by subscribing from `position`. */
export interface Missed {
  count: number;
  position: number;
  expiredAt: number;
}

/** What a subscribe request says of a subscription. */
export interface NewSubscription extends Interest, Wire {
  id: string;
  /** Names this life of the subscription: one that ends and is made again gets a new lane. */
  lane?: string;
  /** Its event type's kind. */
  kind: string;
  /** `false` for one with no cursor, which keeps nothing from being trimmed. */
  replays?: boolean;
  url: string;
  sealedSecret: string;
  secretTag: string;
  expiresAt?: number;
  /** What its earlier lives missed. */
  missed?: Missed;
}

export interface Subscription extends NewSubscription {
  lane: string;
  /** The credential that made it. */
  owner: string;
  followerName: string;
  /** Whose share of sockets its requests use. */
  account: string;
  /** A guest gets no use of the trusted origins. */
  guest: boolean;
  /** Set on a forwarding lane, which has no callback: the stream that it appends to. */
  destination?: string;
  previousSealedSecret?: string;
  previousSecretUntil?: number;
  createdAt: number;
  actions: Action[];
  /** `unsubscribed`, `expired`, or one of its stream kind's `endReasons`. */
  ended?: string;
  endedAt?: number;
  /** Its stream's closing ended it, and a replay or skip has given it a lane again. */
  revived?: true;
}

export interface DeliveryStatus {
  active: boolean;
  lastDeliveryAt: string | null;
  lastError: FailureCategory | null;
  failedSince?: string;
  throttled?: boolean;
  retryAfterMs?: number;
}

/** `health.ts` says what each means. */
export type Health = 'ended' | 'blocked' | 'suspended' | 'retrying' | 'behind' | 'dead_letters' | 'healthy';

export interface SubscriptionHealth extends DeliveryStatus {
  id: string;
  event: string;
  /** The rest of a callback's URL may be a secret. */
  origin: string;
  health: Health;
  /** Events that are waiting to be delivered. */
  backlog: number;
  nextRetryAt: string | null;
  /** The `seq` of each event that is being retried, and of each that was given up on. */
  failing: number[];
  deadLetters: number[];
  /** How many more events were answered 410 or 413. They have no `seq`, or found the list of dead letters full. */
  unlistedDeadLetters?: number;
  /** What was still undelivered when it expired, and the cursor from which its subscriber can get that. */
  missed?: { count: number; cursor: string; expiredAt: string };
  createdAt: string;
  expiresAt: string | null;
}

export interface Attempt {
  at: string;
  /** `null` for what is not an entry of the log, such as a notice. */
  seq: number | null;
  durationMs: number;
  ok: boolean;
  status: number | null;
  error: FailureCategory | null;
}
