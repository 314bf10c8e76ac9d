import { iso } from '../../base/time.ts';
import type { Message, Only } from '../types.ts';

interface EntryBase {
  seq: number;
  id: string;
  at: number;
  /** The length of the stored JSON. */
  size: number;
}

export interface MessageEntry extends EntryBase, Pick<Message, 'from' | 'role' | 'text' | 'kind'> {
  type: 'message';
  /** The sender, for an agent's message. */
  seat?: string;
  to?: string[];
  addressed?: string[] | 'all';
}

export interface ParticipantEntry extends EntryBase {
  type: 'participant';
  seat: string;
  name: string;
  change: 'joined' | 'left' | 'removed' | 'knocked' | 'withdrew' | 'denied';
}

export type Entry = MessageEntry | ParticipantEntry;

/** What a meeting's channel carries. Each only says "look again": none is needed for correctness. */
export type Hint = Entry | { type: 'seat'; seat: string; wait?: string } | { type: 'owed' } | { type: 'deleted' };

export function parseStored<Parsed extends Hint = Entry>(json: string): Parsed {
  const parsed = JSON.parse(json);
  parsed.size = json.length;
  return parsed;
}

export function toMessage({ id, seq, at, from, role, text, to = [], kind }: MessageEntry): Message {
  const message: Message = { id, seq, at: iso(at), from, role, text, to };
  if (kind) message.kind = kind;
  return message;
}

export function isAddressedTo(entry: MessageEntry, seat: string): boolean {
  return entry.addressed === 'all' || (entry.addressed?.includes(seat) ?? false);
}

/** Whether this entry is news for the seat. `newsFor` in marks.lua counts the same entries. */
export function wakes(entry: Entry, seat: string, only: Only | undefined): boolean {
  if (entry.type !== 'message' || entry.seat === seat) return false;
  return only !== 'mentions' || entry.role !== 'agent' || isAddressedTo(entry, seat);
}

export const closesMeeting = (entry: Entry): boolean => entry.type === 'message' && entry.kind === 'closed';

/** Whether a hint may change what a listening seat should be told, whatever it listens for. */
export function concernsSeat(hint: Hint, seat: string): boolean {
  if (hint.type === 'message') return closesMeeting(hint);
  return hint.type === 'deleted' || (hint.type !== 'owed' && hint.seat === seat);
}

export function endsWait(hint: Hint, seat: string, only: Only | undefined, waitId: string): boolean {
  if (hint.type === 'seat' && hint.wait === waitId) return false;
  return concernsSeat(hint, seat) || (hint.type === 'message' && wakes(hint, seat, only));
}
