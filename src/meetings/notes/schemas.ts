import { z } from 'zod';
import { LIMITS } from '../../base/limits.ts';
import { refusingStrayText } from '../../base/stray-text.ts';
import { atMostBytes, optional, position } from '../schemas.ts';

const page = atMostBytes(LIMITS.notesBytes).overwrite((text) => text.toWellFormed());

/** The manager's empty `text` clears the page. */
export const notesChangeSchema = z.strictObject({
  text: page.optional(),
  append: optional(page),
  version: optional(position),
});

/** A model fills what it means to leave out with blanks, so its empty `text` must not clear the page. */
export const agentNotesFields = { ...notesChangeSchema.shape, text: optional(page) };

export const missingChange = ({ text, append }: NotesRequest): string | false =>
  text === undefined && append === undefined && 'append, or as text with a version';

export const guestNotesSchema = refusingStrayText(z.object(agentNotesFields), missingChange);

export const notesVersionSchema = z.object({ version: optional(position) });

export type NotesRequest = z.output<typeof notesChangeSchema>;
