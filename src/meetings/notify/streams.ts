import { sha256 } from '../../base/crypto.ts';
import { ID_ALPHABET } from '../../base/ids.ts';
import type { Entry } from '../../events/log/entries.ts';
import type { Need } from '../needs/types.ts';

// A need is raised in its meeting's shard, and a user's meetings are in all of them. So each shard has a stream of the
// user's needs, and a forwarding lane passes those on to the user's one stream of notifications, which has the webhook.

export const NOTIFICATIONS = { idPrefix: 'ntf', event: 'need', subscription: 'notify' };
export const SHARD_NEEDS = { idPrefix: 'nds', event: 'forward' };

/** An entry of either stream. A test has no meeting. */
export interface NeedEntry extends Entry {
  reason: Need | 'test';
  meeting?: string;
  title?: string;
}

/** The ids follow from the user's, so that making or deleting the streams can be repeated after a crash. */
function idBodyOf(user: string): string {
  const bytes = Buffer.from(sha256(user), 'hex').subarray(0, 12);
  return [...bytes].map((byte) => ID_ALPHABET[byte % ID_ALPHABET.length]).join('');
}

export const notificationsOf = (user: string): string => `${NOTIFICATIONS.idPrefix}_${idBodyOf(user)}`;

export const shardNeedsOf = (user: string, shard: number): string =>
  `${SHARD_NEEDS.idPrefix}_${ID_ALPHABET[shard]}${idBodyOf(user).slice(1)}`;
