import { iso } from '../../base/time.ts';
import type { Message } from '../types.ts';
import { type MeetingEntry, type ParticipantEntry, toMessage } from './entries.ts';

/** A message as the manager reads it, or a seat's coming or going in the shape of a message from the room. */
export interface TranscriptLine extends Message {
  /** The seat that spoke, came or went. Unlike a name, it is never used again. */
  seat?: string;
  /** Set, with the seat's `name`, on a coming or going. */
  change?: ParticipantEntry['change'];
  name?: string;
}

export interface TranscriptPage {
  messages: TranscriptLine[];
  after: number;
  hasMore: boolean;
}

const CHANGES: Record<ParticipantEntry['change'], string> = {
  joined: 'joined',
  left: 'left',
  removed: 'was removed',
  knocked: 'knocked',
  withdrew: 'stopped knocking',
  denied: 'was not let in',
};

export function toLine(entry: MeetingEntry): TranscriptLine {
  if (entry.type === 'message') return Object.assign(toMessage(entry), { seat: entry.seat });
  const { id, seq, at, seat, name, change, revoked } = entry;
  const text = `${name} ${revoked ? 'lost its access, which was revoked' : CHANGES[change]}.`;
  return { id, seq, at: iso(at), from: 'room', role: 'room', text, to: [], seat, name, change };
}

/** With `seats`, every entry. Without, only the messages, as agents get them. */
export const toLines = (entries: MeetingEntry[], seats: boolean): TranscriptLine[] =>
  seats ? entries.map(toLine) : entries.filter((entry) => entry.type === 'message').map(toMessage);
