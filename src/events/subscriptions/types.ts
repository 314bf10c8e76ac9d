import type { EndReason, EventName, Interest } from '../../meetings/listening/event-types.ts';

export type FailureCategory =
  'connection_refused' | 'timeout' | 'tls_error' | 'http_4xx' | 'http_5xx' | 'challenge_failed';

/** How the subscriber's dialect shapes what is sent. */
export interface Wire {
  /** Whether `eventId` repeats `webhook-id`. */
  equalIds: boolean;
  /** The error code of a `terminated`. Without one, neither that nor `gap` is sent. */
  terminatedCode?: number;
}

/** Something that a request asked of a lane. The lease holder carries it out. */
export interface Order {
  number: number;
  action: 'refresh' | 'replay' | 'skip';
  seqs?: number[];
}

export interface Subscription extends Interest, Wire {
  id: string;
  /** Names this life of the subscription: one that ends and is made again gets a new lane. */
  lane: string;
  owner: string;
  /** Whose socket budget its requests use. */
  payer: string;
  guest: boolean;
  url: string;
  sealedSecret: string;
  previousSealedSecret?: string;
  previousSecretUntil?: number;
  createdAt: number;
  expiresAt?: number;
  orders: Order[];
  ended?: EndReason | 'unsubscribed' | 'expired';
}

export interface DeliveryStatus {
  active: boolean;
  lastDeliveryAt: string | null;
  lastError: FailureCategory | null;
  failedSince?: string;
  throttled?: boolean;
  retryAfterMs?: number;
}

export interface SubscriptionHealth extends DeliveryStatus {
  id: string;
  event: EventName;
  seat: string;
  name: string;
  only: 'all' | 'mentions';
  /** The rest of a callback's URL may be a secret. */
  origin: string;
  health: 'healthy' | 'retrying' | 'suspended';
  /** Events not yet delivered; for a doorbell, the unread messages. */
  backlog: number;
  nextRetryAt: string | null;
  /** The `seq` of each event that is being retried, and of each that was given up on. */
  failing: number[];
  deadLetters: number[];
  createdAt: string;
  expiresAt: string | null;
}

export interface Attempt {
  at: string;
  /** `null` for a ring or a notice. */
  seq: number | null;
  durationMs: number;
  ok: boolean;
  status: number | null;
  error: FailureCategory | null;
}
