import type { FullView } from '../types.ts';
import type { Voice } from './advice.ts';
import { fold, jsonBytes } from './showing.ts';

// Some clients cut a large result and tell nobody. A view for one of them is made to fit, and says what it left out.

/** What `meeting_read` takes as `message` for the texts that are not messages. */
export const AGENDA = 0;

/** Kept free for `next` and `after`. */
const ADVICE_BYTES = 700;
/** Kept free for a message's sender and addressees. */
const HEADING_BYTES = 500;

/** Removes items from the end of a list until it takes at most `bytes`, and says how many went. */
function trim(list: unknown[], bytes: number): number {
  let taken = 0;
  const firstOver = list.findIndex((item) => {
    taken += jsonBytes(item) + 1;
    return taken > bytes;
  });
  return firstOver < 0 ? 0 : list.splice(firstOver).length;
}

/** Gives each part of a view that can be large a share of the result. */
export function fitEnvelope(view: FullView, voice: Voice, resultBytes: number): void {
  if (view.agenda && jsonBytes(view.agenda) > resultBytes / 4) {
    const { text, rest } = fold(view.agenda, AGENDA, voice, resultBytes / 4);
    Object.assign(view, { agenda: text, restOfAgenda: rest });
  }
  // The messages that ended the meeting have it too.
  if (view.outcome && jsonBytes(view.outcome) > resultBytes / 16) delete view.outcome;
  const moreParticipants = trim(view.participants, resultBytes / 8);
  if (moreParticipants > 0) view.moreParticipants = moreParticipants;
  if (view.mentions) trim(view.mentions, resultBytes / 6);
}

/** The bytes that a view's messages may take together, and those that one's text may take. */
export function roomForMessages(view: FullView, resultBytes: number): { room: number; textBytes: number } {
  const room = resultBytes - jsonBytes(view) - ADVICE_BYTES;
  return { room, textBytes: Math.max(HEADING_BYTES, room - HEADING_BYTES) };
}
