import type { EventType, Interest, StreamKind } from '../../events/stream-kinds.ts';
import type { MeetingContext } from '../context.ts';
import { isAddressedTo, type MeetingEntry, toMessage } from '../messages/entries.ts';
import { ringRuleOf, type WakeRule, wakes } from '../messages/wake-rules.ts';
import { Refused } from '../refusals.ts';
import { countEvents, countUnread, explainAccess } from './commands.ts';
import { DoorbellFeed } from './doorbell-feed.ts';
import { END_REASONS, type EventName, onlyOf, seatBehind } from './interest.ts';

/** Built by hand because this is the hot path. The ids need no escaping, and the subject is encoded once for all seats. */
export function eventData(entry: MeetingEntry, { stream, follower }: Interest): string {
  entry.subject ??= JSON.stringify(
    entry.type === 'message' ? { message: toMessage(entry) } : { name: entry.name, change: entry.change },
  ).slice(1, -1);
  const addressed = entry.type === 'message' ? `,"addressedToYou":${isAddressedTo(entry, follower)}` : '';
  return `{"meeting":"${stream}","seat":"${follower}",${entry.subject}${addressed}}`;
}

/** Plugs meetings into the events engine. */
export function meetingStreamKind(context: MeetingContext): StreamKind {
  const { runner } = context;

  const fromLog = (ruleOf: (interest: Interest) => WakeRule): EventType => ({
    kind: 'webhook',
    replays: true,
    matches: (entry: MeetingEntry, interest) => wakes(entry, interest.follower, ruleOf(interest)),
    data: eventData,
    async backlog(interest, _, after) {
      const { stream: meeting, follower: seat } = interest;
      return (await countEvents(runner, { meeting, seat, rule: ruleOf(interest), after })).result.count;
    },
  });
  const message = fromLog(onlyOf);
  const doorbell: EventType = {
    ...message,
    kind: 'doorbell',
    replays: false,
    backlog: async (interest, owner) =>
      (await countUnread(runner, { ...seatBehind(interest, owner), only: ringRuleOf(onlyOf(interest)), since: 0 }))
        .result.count,
    newFeed: (host) => new DoorbellFeed(host, context),
  };
  const eventTypes: Record<EventName, EventType> = {
    'meeting.message': message,
    'meeting.participant': fromLog(() => 'participants'),
    'meeting.unread': doorbell,
  };

  return {
    idPrefix: 'mtg',
    eventTypes,
    endReasons: END_REASONS,
    async explainLostAccess(interest, owner) {
      const { refusal, reason } = (await explainAccess(runner, seatBehind(interest, owner))).result;
      return { error: new Refused(refusal), reason };
    },
    logFields: ({ stream, follower }) => ({ meeting: stream, seat: follower }),
    listFields: (interest) => ({ seat: interest.follower, name: interest.followerName, only: onlyOf(interest) }),
  };
}
