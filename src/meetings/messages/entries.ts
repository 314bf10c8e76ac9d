import { iso } from '../../base/time.ts';
import { type Entry, endsFollowing, type Signal } from '../../events/log/entries.ts';
import type { Message, Only } from '../types.ts';
import { wakes } from './wake-rules.ts';

/** What is worked out from an entry once, and then shared by all who hear of it. */
interface Derived {
  tags?: string[];
  /** The part of an event's data that is the same for every seat, as JSON fields. */
  subject?: string;
}

export interface MessageEntry extends Entry, Derived, Omit<Message, 'id' | 'seq' | 'at' | 'to'> {
  type: 'message';
  /** The sender, for an agent's message. */
  seat?: string;
  to?: string[];
  addressed?: string[] | 'all';
}

export interface ParticipantEntry extends Entry, Derived {
  type: 'participant';
  seat: string;
  name: string;
  change: 'joined' | 'left' | 'removed' | 'knocked' | 'withdrew' | 'denied';
  /** It left or withdrew because its credential was revoked. */
  revoked?: true;
}

export type MeetingEntry = MessageEntry | ParticipantEntry;

/** What a meeting's channel carries. A `seat` hint says that the seat's wait has changed, to `wait` if it has one. */
export type MeetingHint = MeetingEntry | Signal | { type: 'seat'; seat: string; wait?: string };

export function toMessage(entry: MessageEntry): Message {
  const { id, seq, at, from, role, text, to = [], kind, quiet, replyTo, assignment } = entry;
  const message: Message = { id, seq, at: iso(at), from, role, text, to };
  if (kind) message.kind = kind;
  if (quiet) message.quiet = quiet;
  if (replyTo) message.replyTo = replyTo;
  if (assignment) message.assignment = assignment;
  return message;
}

export function isAddressedTo(entry: MessageEntry, seat: string): boolean {
  return entry.addressed === 'all' || (entry.addressed?.includes(seat) ?? false);
}

/** Whether a hint may have given this wait its answer. */
export function endsWait(hint: MeetingHint, seat: string, only: Only | undefined, waitId: string): boolean {
  if (hint.type === 'message') return wakes(hint, seat, only);
  if (hint.type === 'participant') return hint.seat === seat;
  if (hint.type === 'seat') return hint.seat === seat && hint.wait !== waitId;
  return endsFollowing(hint, seat);
}
