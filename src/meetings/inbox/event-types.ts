import { inboxIdOf, meetingOf } from '../../base/ids.ts';
import { forwardingType } from '../../events/forwarding/forward-feed.ts';
import type { PointerEntry } from '../../events/forwarding/pointers.ts';
import type { Resolved } from '../../events/forwarding/resolve.ts';
import type { Entry } from '../../events/log/entries.ts';
import type { EventType, Interest, StreamKind } from '../../events/stream-kinds.ts';
import { SHARDS } from '../../redis/keys.ts';
import type { MeetingContext } from '../context.ts';
import { doorbellType } from '../listening/doorbell.ts';
import { eventData } from '../listening/event-data.ts';
import { END_REASONS, type EventName } from '../listening/interest.ts';
import type { ReadUnread } from '../listening/ringing.ts';
import { describeUnread } from '../listening/seat-unread.ts';
import type { MeetingEntry } from '../messages/entries.ts';
import { ringRuleOf, WAKE_RULES, type WakeRule, wakes } from '../messages/wake-rules.ts';
import { Refused } from '../refusals.ts';
import type { Only } from '../types.ts';
import { append, countBacklog, countUnforwarded } from './commands.ts';
import { findUnreadSeats } from './unread-seats.ts';

/** A pointer has the wake rules that accept its entry for its seat, so that it can be filtered without reading that. */
interface InboxPointer extends PointerEntry {
  rules: WakeRule[];
}

const RULES = Object.keys(WAKE_RULES) as WakeRule[];

/** The lane that runs on a meeting's stream for each seat whose credential has an inbox. */
export const toInbox: EventType = forwardingType({
  append,
  describe(entry, { follower: seat }) {
    const rules = RULES.filter((rule) => wakes(entry as MeetingEntry, seat, rule));
    return rules.length > 0 ? { rules } : undefined;
  },
});

export function inboxInterestOf(name: EventName, credential: string, only?: Only): Interest {
  const inbox = inboxIdOf(credential);
  return { stream: inbox, follower: inbox, name, filter: only };
}

/** The doorbell wakes a model, so by default it rings only for what is relevant. */
const onlyOf = ({ name, filter }: Interest): Only =>
  (filter as Only) ?? (name === 'meeting.unread' ? 'relevant' : 'all');

/** Whether an entry of an inbox may have given a seat something unread under a rule. */
export const mayLeaveUnread = (entry: Entry, rule: WakeRule): boolean =>
  entry.type === 'nudge' || (entry as InboxPointer).rules.includes(rule);

function inboxUnread(context: MeetingContext): ReadUnread {
  return async (interest, owner, bell) => {
    const rule = ringRuleOf(onlyOf(interest));
    const { seats, hasMore, head } = await findUnreadSeats(context.runner, owner, rule, bell.seats);
    const total = (part: 'count' | 'newer'): number => seats.reduce((sum, seat) => sum + seat[part], 0);
    // One seat that has not been rung for is news, however long another's messages have gone unread.
    const isNews = seats.some(({ count, newer }) => newer === count);
    const latest = seats[0] as (typeof seats)[number];
    return {
      head,
      count: total('count'),
      newer: total(isNews ? 'count' : 'newer'),
      seats: Object.fromEntries(seats.map(({ seat, head }) => [seat, head])),
      describe: async () => ({
        ...(await describeUnread(context, latest.seat, rule, latest)),
        seats: seats.map(({ seat, count }) => ({ meeting: meetingOf(seat), seat, unread: count })),
        hasMore,
      }),
    };
  };
}

/** Plugs inboxes into the events engine. */
export function inboxStreamKind(context: MeetingContext): StreamKind {
  const unforwarded =
    (ruleOf: (interest: Interest) => WakeRule): EventType['unforwarded'] =>
    async (interest, owner, waitedMs) => {
      const rule = ruleOf(interest);
      const counting = SHARDS.map((shard) => countUnforwarded(context.runner, { shard, owner, rule, waitedMs }));
      return (await Promise.all(counting)).reduce((sum, { result }) => sum + result.count, 0);
    };
  const ringRule = (interest: Interest): WakeRule => ringRuleOf(onlyOf(interest));
  const fromPointers = (ruleOf: (interest: Interest) => WakeRule): EventType => ({
    kind: 'webhook',
    replays: true,
    followsPointers: true,
    unforwarded: unforwarded(ruleOf),
    matches: (entry, interest) => entry.type === 'pointer' && (entry as InboxPointer).rules.includes(ruleOf(interest)),
    data: (event: Resolved) => eventData(event.source as MeetingEntry, event),
    backlog: async (interest, _, after) =>
      (await countBacklog(context.runner, { stream: interest.stream, rule: ruleOf(interest), after })).result.count,
  });
  const eventTypes: Record<EventName, EventType> = {
    'meeting.message': fromPointers(onlyOf),
    'meeting.participant': fromPointers(() => 'participants'),
    'meeting.unread': {
      ...doorbellType(context, inboxUnread(context), (entry, interest) => mayLeaveUnread(entry, ringRule(interest))),
      unforwarded: unforwarded(ringRule),
    },
  };
  return {
    idPrefix: 'inbox',
    eventTypes,
    endReasons: END_REASONS,
    explainLostAccess: async () => ({ error: new Refused('revoked'), reason: 'revoked' }),
    logFields: ({ stream }) => ({ inbox: stream }),
    listFields: (interest) => ({ only: onlyOf(interest) }),
  };
}
