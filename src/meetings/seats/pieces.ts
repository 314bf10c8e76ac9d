import { EarshotError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseEntries } from '../../events/log/entries.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import type { AsSeat } from '../command.ts';
import type { MessageEntry } from '../messages/entries.ts';
import { Refused } from '../refusals.ts';
import type { Message } from '../types.ts';
import { callTo } from '../waiting/advice.ts';
import { AGENDA, NOTES } from '../waiting/fitting.ts';
import { boundaryAt, endOfPiece } from '../waiting/showing.ts';
import type { Reader } from '../waiting/views.ts';
import { readText } from './commands.ts';

/** A part of one text, from `offset` on. `size` is the length of the whole. */
export interface Piece extends Partial<Pick<Message, 'seq' | 'from' | 'role'>> {
  text: string;
  offset: number;
  size: number;
  hasMore: boolean;
  /** The `offset` of the piece that follows. */
  nextOffset?: number;
  next: string;
}

const PARTS = new Map<number, 'agenda' | 'notes'>([
  [AGENDA, 'agenda'],
  [NOTES, 'notes'],
]);
/** What a piece takes besides its text. */
const ENVELOPE_BYTES = 600;

/** Reads a message's text, or the rest of the agenda or the notes. It moves no read position. */
export async function readPiece(
  runner: CommandRunner,
  caller: AsSeat,
  { message, offset: asked }: { message: number; offset?: number },
  { voice, resultBytes = LIMITS.viewChars }: Reader,
): Promise<Piece> {
  // The rest of those two has an offset. With none, the number is a model's filler for an argument that it does not need.
  const part = PARTS.get(message);
  if (message < 1 && !(part && asked)) throw new Refused('no_message');
  const { result, rows } = await readText(runner, { ...caller, message, part });
  const [entry] = parseEntries<MessageEntry>(rows);
  const whole = entry?.text ?? result.text ?? '';
  if (asked && asked >= whole.length) {
    throw new EarshotError(
      'invalid_argument',
      `offset: the text has ${whole.length} characters. Pass a smaller offset, or leave it out to start at the beginning.`,
    );
  }
  const offset = boundaryAt(whole, asked ?? 0);
  const end = endOfPiece(whole, offset, resultBytes - ENVELOPE_BYTES);
  const hasMore = end < whole.length;
  return {
    ...(entry && { seq: entry.seq, from: entry.from, role: entry.role }),
    text: whole.slice(offset, end),
    offset,
    size: whole.length,
    hasMore,
    ...(hasMore && { nextOffset: end }),
    next: hasMore
      ? `For more of it, ${callTo(voice, 'read', { message, offset: end })}.`
      : 'That is the end of it. Go on with the "after" that you had.',
  };
}
