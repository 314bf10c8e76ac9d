import { z } from 'zod';
import { inBinaryUnits, LIMITS } from '../../base/limits.ts';
import { refusingStrayText } from '../../base/stray-text.ts';
import { atMostBytes, line, lowerCased, optional, position } from '../schemas.ts';
import { WORK_ACTIONS } from './types.ts';

// Every model request of every agent carries these as part of `tools/list`, so they have few descriptions.

export const DEFAULT_MAX_MINUTES = 120;

const text = optional(atMostBytes(LIMITS.textBytes).overwrite((value) => value.toWellFormed()));
export const answerText = text;
const idempotencyKey = optional(
  z
    .string()
    .refine(
      (key) => key.length <= LIMITS.idempotencyKeyChars,
      `over the limit of ${LIMITS.idempotencyKeyChars} characters`,
    ),
);

/** "#3" is how people and models write it too. */
export const assignmentNumber = z.preprocess(
  (value) => (typeof value === 'string' && /^\s*#?\d+\s*$/.test(value) ? Number(value.replace('#', '')) : value),
  z.int().refine((number) => number > 0 && number <= LIMITS.logMessages, 'is not the number of an assignment'),
);

export const assignSchema = z.object({
  title: line(LIMITS.titleChars),
  text,
  // `meeting_send` takes a list, so models send one here too.
  to: optional(
    z.preprocess((value) => (Array.isArray(value) && value.length <= 1 ? value[0] : value), z.string().optional()),
  ),
  maxMinutes: z
    .number()
    .refine(
      (minutes) => minutes > 0 && minutes <= LIMITS.assignmentMinutes,
      `must be above 0 and at most ${LIMITS.assignmentMinutes}, or null for no ceiling`,
    )
    .nullable()
    .optional(),
  idempotencyKey,
});

/** The actions that mean nothing without a text. */
const NEED_TEXT: string[] = ['checkpoint', 'ask', 'answer'];

export const workFields = {
  assignment: assignmentNumber,
  action: z.preprocess(lowerCased, z.enum(WORK_ACTIONS)),
  text,
  idempotencyKey,
};

export function checkWork({ action, text }: { action: string; text?: string }, context: z.RefinementCtx): void {
  if (text === undefined && NEED_TEXT.includes(action))
    context.addIssue({ code: 'custom', path: ['text'], message: `is needed to ${action}` });
  if (action === 'checkpoint' && Buffer.byteLength(text ?? '') > LIMITS.checkpointBytes) {
    const message = `over a checkpoint's limit of ${inBinaryUnits(LIMITS.checkpointBytes)}; keep what a successor needs, and point to the rest`;
    context.addIssue({ code: 'custom', path: ['text'], message, params: { tooLarge: true } });
  }
}

/** After these the owner has no second chance to say its words. */
const LAST_STEPS: string[] = ['complete', 'fail', 'release'];

export const missingBrief = ({ text }: { text?: string }): string | false => text === undefined && 'text';
export const missingLastWords = ({ action, text }: { action: string; text?: string }): string | false =>
  text === undefined && LAST_STEPS.includes(action) && 'text';

export const guestAssignSchema = refusingStrayText(assignSchema, missingBrief);
export const workSchema = refusingStrayText(z.object(workFields), missingLastWords).superRefine(checkWork);

/** Strict, because a misspelt "to" would otherwise open the work to anyone. */
export const managerAssignSchema = z.strictObject(assignSchema.shape);
export const managerStepSchema = z.strictObject({ text, idempotencyKey });
export const managerAnswerSchema = managerStepSchema
  .extend({ questionSeq: optional(position) })
  .superRefine(({ text }, context) => checkWork({ action: 'answer', text }, context));

export const assignmentListSchema = z.object({ after: optional(position), unfinished: optional(z.boolean()) });

export type AssignRequest = z.output<typeof assignSchema>;
export type WorkRequest = z.output<typeof workSchema>;
export type ManagerStep = z.output<typeof managerAnswerSchema>;
