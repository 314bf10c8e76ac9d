import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/crypto.ts';
import { DAY_MS } from '../../base/time.ts';
import type { EventType, Interest, Puller } from '../../events/stream-kinds.ts';
import { keys, shardOf } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { DoorbellFeed } from './doorbell-feed.ts';
import { type Bell, BURST_MS, newBell, nextRingAt, type ReadUnread, recordRing, ringJson } from './ringing.ts';

/** `meeting.unread` in every mode, for a seat or for an inbox. `matches` says which entries may change what is unread. */
export function doorbellType(context: MeetingContext, read: ReadUnread, matches: EventType['matches']): EventType {
  /** Rings if that is due within `earlyMs`. */
  async function pull(bell: Bell, interest: Interest, owner: string, closed: boolean, earlyMs = 0): ReturnType<Puller> {
    const reading = await read(interest, owner, bell);
    const time = now();
    const ringAt = nextRingAt(bell, reading, closed, time);
    if (ringAt > time + earlyMs) return { events: [], nextAt: ringAt };
    const eventId = `ring_${sha256(`${interest.follower}:${bell.count}:${reading.head}`).slice(0, 24)}`;
    const json = ringJson(eventId, interest, Math.min(ringAt, time), await reading.describe());
    recordRing(bell, reading.head, time, reading.seats);
    return { events: [json], nextAt: nextRingAt(bell, { ...reading, newer: 0 }, closed, time) };
  }

  /** A poll has no cursor to carry the bell, so it is stored. The pause between polls has merged the burst already. */
  async function poll(interest: Interest, owner: string, closed: boolean): ReturnType<Puller> {
    const key = keys.inShard(shardOf(interest.stream), 'pollBell', `${interest.follower}:${interest.filter ?? ''}`);
    const stored = await context.redis.get(key);
    const bell: Bell = stored ? JSON.parse(stored) : newBell();
    const pulled = await pull(bell, interest, owner, closed, BURST_MS);
    if (pulled.events.length > 0) await context.redis.set(key, JSON.stringify(bell), 'PX', DAY_MS);
    return pulled;
  }

  return {
    kind: 'doorbell',
    replays: false,
    matches,
    // A ring is made from the read position, never from one entry.
    data: () => '{}',
    backlog: async (interest, owner) => (await read(interest, owner, newBell())).count,
    newFeed: (host) => new DoorbellFeed(host, read),
    newPuller(interest, owner, mode) {
      const bell = newBell();
      return (closed) => (mode === 'poll' ? poll(interest, owner, closed) : pull(bell, interest, owner, closed));
    },
  };
}
