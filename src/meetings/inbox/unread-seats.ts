import { inboxIdOf, meetingOf } from '../../base/ids.ts';
import { LIMITS } from '../../base/limits.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import { byShard } from '../../redis/keys.ts';
import type { WakeRule } from '../messages/wake-rules.ts';
import { type Candidate, countInSeats, readCandidates, type SeatUnread } from './commands.ts';

export interface UnreadSeats {
  /** Those with the latest messages first. */
  seats: (SeatUnread & { seat: string })[];
  hasMore: boolean;
  /** The inbox's head before any seat was read. */
  head: number;
}

/**
 * Finds a credential's seats that have something unread. Only the seats that have had a message since they were last
 * found with none are read, so the cost does not grow with the number of seats. `since` has a position for some seats,
 * after which their messages count as `newer`.
 */
export async function findUnreadSeats(
  runner: CommandRunner,
  owner: string,
  rule: WakeRule,
  since: Record<string, number> = {},
): Promise<UnreadSeats> {
  const stream = inboxIdOf(owner);
  const wanted = LIMITS.seatsNamedByInbox + 1;
  const seats: UnreadSeats['seats'] = [];
  let page = await readCandidates(runner, { stream, rule, forget: [], count: wanted });
  const { head } = page.result;
  while (page.rows.length > 0) {
    const candidates = toCandidates(page.rows);
    const counting = byShard(candidates, ({ seat }) => seat).map(async ([shard, some]) => {
      const named = some.map(({ seat }) => ({ seat, meeting: meetingOf(seat), since: since[seat] ?? 0 }));
      return (await countInSeats(runner, { shard, owner, rule, seats: named })).result;
    });
    const unread: Record<string, SeatUnread> = Object.assign({}, ...(await Promise.all(counting)));
    for (const { seat } of candidates) if (unread[seat]) seats.push({ seat, ...unread[seat] });

    const forget = candidates.filter(({ seat }) => !unread[seat]);
    const count = seats.length < wanted && candidates.length === wanted ? wanted : 0;
    if (forget.length === 0 && count === 0) break;
    page = await readCandidates(runner, { stream, rule, forget, below: candidates.at(-1)?.seq, count });
  }
  return { seats: seats.slice(0, LIMITS.seatsNamedByInbox), hasMore: seats.length >= wanted, head };
}

function toCandidates(rows: string[]): Candidate[] {
  return rows.flatMap((seat, index) => (index % 2 === 0 ? { seat, seq: Number(rows[index + 1]) } : []));
}
