import { forwardingType } from '../../events/forwarding/forward-feed.ts';
import type { Logs } from '../../events/log/logs.ts';
import type { EventType, StreamKind } from '../../events/stream-kinds.ts';
import { Refused } from '../refusals.ts';
import { BurstFeed } from './burst-feed.ts';
import { type NeedEntry, NOTIFICATIONS, SHARD_NEEDS } from './streams.ts';

/** No client follows these streams, and nothing but notifications is sent to a user's address. */
const UNFOLLOWED: Omit<StreamKind, 'idPrefix' | 'eventTypes'> = {
  endReasons: {},
  explainLostAccess: async () => ({ error: new Refused('no_notify_address'), reason: 'deleted' }),
  logFields: ({ follower }) => ({ user: follower }),
  listFields: () => ({}),
};

/** Plugs notifications into the events engine. */
export function notifyStreamKinds(logs: Logs, publicUrl: string): StreamKind[] {
  const forward = forwardingType({ describe: ({ reason, meeting, title }: NeedEntry) => ({ reason, meeting, title }) });
  const need: EventType = {
    kind: 'notify',
    replays: true,
    matches: () => true,
    // The feed writes the whole body.
    data: () => '{}',
    backlog: async ({ stream }, _, after) => (await logs.read(stream, after)).head - after,
    newFeed: (host) => new BurstFeed(host, need, publicUrl),
  };
  return [
    { ...UNFOLLOWED, idPrefix: SHARD_NEEDS.idPrefix, eventTypes: { [SHARD_NEEDS.event]: forward } },
    { ...UNFOLLOWED, idPrefix: NOTIFICATIONS.idPrefix, eventTypes: { [NOTIFICATIONS.event]: need } },
  ];
}
