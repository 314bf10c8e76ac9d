import { LIMITS } from '../../base/limits.ts';
import { isAddressedTo, type MessageEntry, toMessage } from '../messages/entries.ts';
import type { Folded, ShownMessage } from '../types.ts';
import { callTo, type Voice } from './advice.ts';

/** The positions with `from < seq <= through`. */
export interface Gap {
  from: number;
  through: number;
}

/** All that decides how a view shows a message. An ended task keeps it, so that it gives the same answer each time. */
export interface Showing {
  voice: Voice;
  lean: boolean;
  /** The messages are a join's history. */
  history?: boolean;
  /** Messages up to here have been shown before, but for those in `gap`. */
  shown?: number;
  gap?: Gap;
  /** The client would cut a text that takes more than this. */
  textBytes?: number;
}

const MOST_ADDRESSEES = 10;
const HEAD_CHARS = 800;
const TAIL_CHARS = 300;

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** The place itself, or the one before it where it would split a surrogate pair. */
export const boundaryAt = (text: string, index: number): number =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;

/** Where a piece of `text` that starts at `offset` has to end, to take at most `bytes` as JSON. */
export function endOfPiece(text: string, offset: number, bytes: number): number {
  let end = Math.min(text.length, offset + bytes);
  for (;;) {
    end = boundaryAt(text, end);
    const taken = jsonBytes(text.slice(offset, end));
    if (taken <= bytes) return end;
    end = offset + Math.floor(((end - offset) * bytes) / taken);
  }
}

/** As much of a text as takes `bytes`, and how to read on. `message` is what `meeting_read` knows the text by. */
export function headOf(text: string, message: number, voice: Voice, bytes: number): Pick<Folded, 'text' | 'rest'> {
  const offset = endOfPiece(text, 0, bytes);
  return { text: text.slice(0, offset), rest: callTo(voice, 'read', { message, offset }) };
}

function fold({ text, seq }: MessageEntry, voice: Voice, bytes = Infinity): Folded {
  const head = headOf(text.slice(0, boundaryAt(text, HEAD_CHARS)), seq, voice, bytes / 2);
  const tailChars = Math.min(TAIL_CHARS, Math.floor(bytes / 16));
  const tail = text.slice(Math.max(head.text.length, boundaryAt(text, text.length - tailChars)));
  return { text: head.text, tail, size: text.length, rest: head.rest };
}

function toLeanMessage(entry: MessageEntry): ShownMessage {
  const { id: _id, at: _at, seq, from, role, to, text, ...others } = toMessage(entry);
  // A message that ends in a number takes a token less than one that ends in a text, and a name one less than a list.
  return {
    from,
    ...(role !== 'agent' && { role }),
    ...(to.length > 0 && { to: to.length > 1 ? to : to[0] }),
    ...others,
    text,
    seq,
  };
}

export function show(entry: MessageEntry, seat: string, showing: Showing): ShownMessage {
  const { voice, lean, history, shown = 0, gap, textBytes } = showing;
  const { seq, text } = entry;
  const message = lean ? toLeanMessage(entry) : (toMessage(entry) as ShownMessage);
  const inGap = gap !== undefined && gap.from < seq && seq <= gap.through;
  if (seq <= shown && !inGap && entry.seat !== seat) message.again = true;
  const isSkimmed = lean && text.length > LIMITS.unfoldedChars && (history || !isAddressedTo(entry, seat));
  if (isSkimmed || (textBytes && jsonBytes(text) > textBytes)) Object.assign(message, fold(entry, voice, textBytes));
  // The names of a full meeting would take a whole result.
  if (textBytes && Array.isArray(message.to) && message.to.length > MOST_ADDRESSEES) {
    message.moreAddressees = message.to.length - MOST_ADDRESSEES;
    message.to = message.to.slice(0, MOST_ADDRESSEES);
  }
  return message;
}
