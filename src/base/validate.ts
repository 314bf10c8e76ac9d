import type { z } from 'zod';
import { EarshotError } from './errors.ts';

/** Checks a caller's arguments. A refinement with `params.tooLarge` marks a size limit. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, 3);
  const tooLarge = issues.some((issue) => issue.code === 'custom' && issue.params?.tooLarge);
  const problems = issues.map(({ path, message }) => `${path.join('.') || 'arguments'}: ${message.slice(0, 200)}`);
  throw new EarshotError(tooLarge ? 'too_large' : 'invalid_argument', problems.join('; '));
}

/** Optional arguments that a model or a form sent as `null` or blank count as left out. */
export function blankAsAbsent(value: unknown): unknown {
  return value === null || (typeof value === 'string' && value.trim() === '') ? undefined : value;
}
