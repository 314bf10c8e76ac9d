import type { SubscriptionHealth } from '../../events/subscriptions/types.ts';

/** A user's notification address and its health. The URL is shown only by its origin, because the rest is a secret. */
export type NotifyAddress = SubscriptionHealth | { origin: null };
