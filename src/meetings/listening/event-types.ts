import type { EventType, Interest, StreamKind } from '../../events/stream-kinds.ts';
import type { MeetingContext } from '../context.ts';
import { toInbox } from '../inbox/event-types.ts';
import type { MeetingEntry } from '../messages/entries.ts';
import { ringRuleOf, type WakeRule, wakes } from '../messages/wake-rules.ts';
import { updateDeliveryNeed } from '../needs/commands.ts';
import { Refused } from '../refusals.ts';
import type { Only } from '../types.ts';
import { countEvents, countUnread, explainAccess } from './commands.ts';
import { doorbellType } from './doorbell.ts';
import { eventData } from './event-data.ts';
import { END_REASONS, type EventName, onlyOf, seatBehind } from './interest.ts';
import { seatUnread } from './seat-unread.ts';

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
  const eventTypes: Record<EventName | 'inbox', EventType> = {
    'meeting.message': fromLog(onlyOf),
    'meeting.participant': fromLog(() => 'participants'),
    'meeting.unread': doorbellType(context, seatUnread(context), (entry, interest) =>
      wakes(entry as MeetingEntry, interest.follower, ringRuleOf(onlyOf(interest))),
    ),
    inbox: toInbox,
  };

  /** A doorbell that made no choice follows its seat, which can become lean or stop being so. */
  async function onlyInEffect(interest: Interest, owner: string): Promise<Only> {
    if (interest.filter || interest.name !== 'meeting.unread') return onlyOf(interest);
    const { rule } = (await countUnread(runner, { ...seatBehind(interest, owner), since: 0 })).result;
    return rule === 'relevant' ? rule : 'all';
  }

  return {
    idPrefix: 'mtg',
    eventTypes,
    endReasons: END_REASONS,
    async explainLostAccess(interest, owner) {
      const { refusal, reason } = (await explainAccess(runner, seatBehind(interest, owner))).result;
      return { error: new Refused(refusal), reason };
    },
    logFields: ({ stream, follower }) => ({ meeting: stream, seat: follower }),
    listFields: async (interest) => ({
      seat: interest.follower,
      name: interest.followerName,
      only: await onlyInEffect(interest, interest.owner),
    }),
    onReachabilityChanged: (meeting) => updateDeliveryNeed(runner, { meeting }),
  };
}
