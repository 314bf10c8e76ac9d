import { meetingOf, SEAT_ID } from '../../base/ids.ts';
import type { Interest } from '../../events/stream-kinds.ts';
import type { AsSeat } from '../command.ts';
import { Refused } from '../refusals.ts';
import type { EndReason, Only } from '../types.ts';

export type EventName = 'meeting.message' | 'meeting.participant' | 'meeting.unread';

export const END_REASONS: Record<EndReason, string> = {
  left: 'The seat left the meeting.',
  removed: 'The manager removed the seat.',
  revoked: 'The credential was revoked.',
  moved: 'Another credential took up the seat.',
  deleted: 'The meeting was deleted.',
  closed: 'The meeting was closed.',
};

/** To the engine, a meeting is a stream, a seat is one of its followers, and `only` is a filter. */
export function interestOf(name: EventName, seat: string, only?: Only): Interest {
  if (!SEAT_ID.test(seat)) throw new Refused('no_seat');
  return { stream: meetingOf(seat), follower: seat, name, filter: only };
}

export const onlyOf = ({ filter }: Interest): Only => (filter as Only | undefined) ?? 'all';

export const seatBehind = ({ stream, follower }: Interest, owner: string): AsSeat => ({
  meeting: stream,
  seat: follower,
  owner,
});
