import { z } from 'zod';
import { LIMITS } from '../base/limits.ts';
import { AT_SIGNS } from '../base/mentions.ts';
import { blankAsAbsent } from '../base/validate.ts';
import { hasLetters, isReserved, oneLine, RESERVED_NAMES } from './seats/names.ts';
import type { SentNote } from './types.ts';

export const DEFAULT_BUDGET = 100;
export const LONGEST_WAIT_SECONDS = 50;

export const lowerCased = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const digitsAsNumber = (value: unknown): unknown =>
  typeof value === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;

export const optional = <Schema extends z.ZodType>(schema: Schema) => z.preprocess(blankAsAbsent, schema.optional());

export const atMostBytes = (bytes: number) =>
  z.string().refine((value) => Buffer.byteLength(value) <= bytes, {
    message: `over the limit of ${bytes / 1024} KiB; shorten or split it`,
    params: { tooLarge: true },
    abort: true,
  });

/** Normalizing a run of combining marks takes quadratic time, so text far past the limit is refused as it is. */
const MOST_RAW_LINE_CHARS = 2000;

export const line = (chars: number) =>
  z
    .string()
    .overwrite((text) => (text.length > MOST_RAW_LINE_CHARS ? text : oneLine(text)))
    .min(1, 'must not be empty')
    .max(chars, { message: `over the limit of ${chars} characters`, abort: true });

// Every request of every model carries the descriptions, as part of `tools/list`. An argument whose name says it all has none.

export const position = z.preprocess(digitsAsNumber, z.int().min(0));
export const seatId = z.string().trim().toLowerCase();
export const only = optional(z.preprocess(lowerCased, z.enum(['all', 'relevant', 'mentions']))).describe(
  'What wakes you. "relevant": what is not quiet and is for you, all or nobody. "mentions": what addresses you, and the manager.',
);

const idempotencyKey = optional(z.string().max(LIMITS.idempotencyKeyChars)).describe('Makes a repeat harmless.');
const title = line(LIMITS.titleChars);
const agenda = atMostBytes(LIMITS.agendaBytes).overwrite((value) => value.toWellFormed());
const isPrivate = z.boolean().describe('The manager lets each joiner in.');
const budget = z.preprocess(digitsAsNumber, z.int().min(1).max(LIMITS.logMessages).nullable());
const seconds = z.preprocess(digitsAsNumber, z.number().min(0));

export const agentMeetingSchema = z.object({ title, agenda: optional(agenda), private: optional(isPrivate) });

// Strict, because a misspelt "private" would otherwise open a meeting to anyone with the link.
const meetingSettingsSchema = z.strictObject({
  ...agentMeetingSchema.shape,
  budget: budget.optional(),
  askMyAgents: optional(z.boolean()),
});

export const newMeetingSchema = meetingSettingsSchema.extend({ idempotencyKey });
export const meetingChangesSchema = meetingSettingsSchema.extend({
  title: title.optional(),
  agenda: agenda.optional(),
});

const LEADING_AT = new RegExp(`^[${AT_SIGNS} ]+`);

export const guestJoinSchema = z.object({
  name: line(LIMITS.nameChars)
    .overwrite((name) => name.replace(LEADING_AT, ''))
    .refine(hasLetters, { message: 'needs a letter or a digit', abort: true })
    .refine(
      (name) => !isReserved(name),
      `${RESERVED_NAMES.join(', ')} and their look-alikes are reserved; choose another`,
    ),
  lean: optional(z.boolean()).describe('Short results, and fewer wake-ups.'),
});

export const joinSchema = z.object({
  link: optional(z.string()),
  ...guestJoinSchema.shape,
  name: guestJoinSchema.shape.name.optional().describe('Your name, such as "Backend".'),
  seat: optional(seatId),
  idempotencyKey,
});

export const speechSchema = z.object({
  text: atMostBytes(LIMITS.textBytes)
    .refine((value) => value.trim() !== '', 'must not be empty')
    .describe('Markdown. @name addresses someone.'),
  to: optional(
    z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string()).max(LIMITS.seats + 2)),
  ).describe('Names, or "manager" or "all".'),
  replyTo: optional(
    z.preprocess(digitsAsNumber, z.int().min(1, 'must be the seq of a message; leave it out otherwise')),
  ).describe('The seq that you answer. Addresses its author.'),
  quiet: optional(z.boolean()).describe('Wake nobody: for "done", "agreed" and progress.'),
  idempotencyKey,
});

export const seatSchema = z.object({ seat: seatId });

export const readSchema = seatSchema
  .extend({
    after: optional(position).describe('From your last result, or 0 for everything.'),
    message: optional(z.preprocess(digitsAsNumber, z.int())).describe('A seq, to read its whole text from offset.'),
    offset: optional(position),
  })
  .refine(({ message, offset }) => message !== undefined || !offset, {
    path: ['offset'],
    message: 'is a place in one text, so pass message too, or leave it out',
  });

export const waitSchema = seatSchema.extend({
  after: position.describe('From your last result.'),
  only,
  timeoutSeconds: optional(seconds).describe(`${LONGEST_WAIT_SECONDS} at most. Best left out.`),
  background: optional(z.boolean()).describe('Return a taskId for task_status. Nothing wakes you.'),
});

export const sendSchema = waitSchema
  .extend({
    ...speechSchema.shape,
    after: optional(position).describe('From your last result.'),
    wait: optional(z.boolean()).describe('Then go on as meeting_wait.'),
  })
  .refine(({ wait, after }) => !wait || after !== undefined, {
    path: ['after'],
    message: 'is required with wait; pass the after of your last result',
  });

const outcome = optional(atMostBytes(LIMITS.agendaBytes).overwrite((value) => value.toWellFormed()));

export const closeSchema = z.object({ outcome });
export const leaveSchema = seatSchema.extend({
  summary: outcome.describe('Your last message.'),
  close: optional(z.boolean()).describe('End a meeting that you created; the summary is its outcome.'),
});

export const taskSchema = z.object({
  taskId: z.string().trim().toLowerCase(),
});

export const transcriptSchema = z.object({
  after: optional(position),
  before: optional(position),
  timeoutSeconds: optional(seconds),
  seats: optional(z.boolean()),
});

export const listSchema = z.object({
  offset: optional(position),
  limit: optional(position),
  order: optional(z.preprocess(lowerCased, z.enum(['newest', 'needs']))),
  needsYou: optional(z.boolean()),
  title: optional(line(LIMITS.titleChars)),
});

export type Speech = z.output<typeof speechSchema>;
export type SeatSpeech = Omit<z.output<typeof sendSchema>, 'seat'>;
export type ReadRequest = z.output<typeof readSchema>;
export type Farewell = Omit<z.output<typeof leaveSchema>, 'seat'>;
export type WaitRequest = z.output<typeof waitSchema> & { sent?: SentNote };
