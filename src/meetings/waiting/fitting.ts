import { TEXT_NAMES, type Texts } from '../assignments/types.ts';
import type { NotesPage } from '../notes/types.ts';
import type { FullView } from '../types.ts';
import type { Voice } from './advice.ts';
import { headOf, jsonBytes } from './showing.ts';

// Some clients cut a large result and tell nobody. A view for one of them is made to fit, and says what it left out.

/** What `meeting_read` takes as `message` for the texts that are not messages. */
export const AGENDA = 0;
export const NOTES = -1;

/** Kept free for `next` and `after`. */
export const ADVICE_BYTES = 700;
/** Kept free for a message's sender and addressees. */
const HEADING_BYTES = 500;

/** Removes items from the end of a list until it takes at most `bytes`, and says how many went. */
export function trim(list: unknown[], bytes: number): number {
  let taken = 0;
  const firstOver = list.findIndex((item) => {
    taken += jsonBytes(item) + 1;
    return taken > bytes;
  });
  return firstOver < 0 ? 0 : list.splice(firstOver).length;
}

/** The page, or if it takes more than `bytes` its head and how to read on. */
export function fitNotes(notes: NotesPage, voice: Voice, bytes: number): NotesPage & { rest?: string } {
  if (jsonBytes(notes.text) <= bytes) return notes;
  const { text, rest } = headOf(notes.text, NOTES, voice, bytes - HEADING_BYTES);
  return { ...notes, text, rest };
}

function fitAssignments(view: FullView, bytes: number): void {
  if (!view.assignments || jsonBytes(view.assignments) <= bytes) return;
  // The seat's own, which alone have texts, come first. Claiming one again returns its texts.
  const hasTexts = (summary: Texts): number => Number(TEXT_NAMES.some((name) => summary[name] !== undefined));
  view.assignments.sort((a, b) => hasTexts(b) - hasTexts(a));
  for (const summary of view.assignments) {
    if (jsonBytes(summary) > bytes / 2) for (const name of TEXT_NAMES) delete summary[name];
  }
  const moreAssignments = trim(view.assignments, bytes);
  if (moreAssignments > 0) view.moreAssignments = moreAssignments;
}

/** Gives each part of a view that can be large a share of the result. */
export function fitEnvelope(view: FullView, voice: Voice, resultBytes: number): void {
  if (view.agenda && jsonBytes(view.agenda) > resultBytes / 6) {
    const { text, rest } = headOf(view.agenda, AGENDA, voice, resultBytes / 6);
    Object.assign(view, { agenda: text, restOfAgenda: rest });
  }
  if (view.notes) view.notes = fitNotes(view.notes, voice, resultBytes / 8);
  fitAssignments(view, resultBytes / 6);
  // The messages that ended the meeting have it too.
  if (view.outcome && jsonBytes(view.outcome) > resultBytes / 25) delete view.outcome;
  const moreParticipants = trim(view.participants, resultBytes / 12);
  if (moreParticipants > 0) view.moreParticipants = moreParticipants;
  if (view.mentions) trim(view.mentions, resultBytes / 8);
}

/** The bytes that a view's messages may take together, and those that one's text may take. */
export function roomForMessages(view: FullView, resultBytes: number): { room: number; textBytes: number } {
  const room = resultBytes - jsonBytes(view) - ADVICE_BYTES;
  return { room, textBytes: Math.max(HEADING_BYTES, room - HEADING_BYTES) };
}
