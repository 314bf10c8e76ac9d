import { meetingOf } from '../../base/ids.ts';
import type { MeetingContext } from '../context.ts';
import type { MessageEntry } from '../messages/entries.ts';
import { ringRuleOf, type WakeRule, wakes } from '../messages/wake-rules.ts';
import { countUnread } from './commands.ts';
import { onlyOf, seatBehind } from './interest.ts';
import type { ReadUnread } from './ringing.ts';

const ENTRIES_SEARCHED_FOR_SENDERS = 20;

/** What a ring says about one seat. */
export async function describeUnread(
  { meetingLog }: MeetingContext,
  seat: string,
  rule: WakeRule,
  { count, read, head }: { count: number; read: number; head: number },
): Promise<object> {
  const meeting = meetingOf(seat);
  const entries = await meetingLog.range(meeting, Math.max(read, head - ENTRIES_SEARCHED_FOR_SENDERS), head);
  const unread = entries.filter((entry): entry is MessageEntry => wakes(entry, seat, rule));
  return { meeting, seat, unread: count, from: [...new Set(unread.map(({ from }) => from))] };
}

export function seatUnread(context: MeetingContext): ReadUnread {
  return async (interest, owner, { rungThrough: since }) => {
    // With no choice made, the seat's default decides, which only the command knows.
    const only = interest.filter ? ringRuleOf(onlyOf(interest)) : undefined;
    const { result } = await countUnread(context.runner, { ...seatBehind(interest, owner), only, since });
    return { ...result, describe: () => describeUnread(context, interest.follower, result.rule, result) };
  };
}
