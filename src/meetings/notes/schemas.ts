import { z } from 'zod';
import { LIMITS } from '../../base/limits.ts';
import { atMostBytes, optional, position } from '../schemas.ts';

const page = atMostBytes(LIMITS.notesBytes).overwrite((text) => text.toWellFormed());

/** The manager's empty `text` clears the page. */
export const notesChangeSchema = z.strictObject({
  text: page.optional(),
  append: optional(page),
  version: optional(position),
});

/** A model fills what it means to leave out with blanks, so its empty `text` must not clear the page. */
export const agentNotesSchema = z.object({ ...notesChangeSchema.shape, text: optional(page) });

export const notesVersionSchema = z.object({ version: optional(position) });

export type NotesRequest = z.output<typeof notesChangeSchema>;
