import type { z } from 'zod';
import { blankAsAbsent } from './validate.ts';

/** In a query a flag is a string too. */
const holdsWords = (value: unknown): boolean =>
  blankAsAbsent(value) !== undefined &&
  (typeof value === 'object' || (typeof value === 'string' && !/^(true|false)$/i.test(value)));

/**
 * Unknown arguments are ignored, but a call that has its words under a guessed name, such as `result`, would succeed
 * and lose them. `missingField` says where the words belong, if the call has none there.
 */
export function refusingStrayText<Shape extends z.ZodRawShape>(
  schema: z.ZodObject<Shape>,
  missingField: (request: z.output<z.ZodObject<Shape>>) => string | false,
): z.ZodObject<Shape> {
  const checked = schema.loose().superRefine((request, context) => {
    const field = missingField(request as z.output<z.ZodObject<Shape>>);
    const [stray] = Object.entries(request).find(([name, value]) => !(name in schema.shape) && holdsWords(value)) ?? [];
    if (!field || stray === undefined) return;
    const message = `is not an argument, so nothing was done. Pass your words as ${field}`;
    context.addIssue({ code: 'custom', path: [stray.slice(0, 64)], message });
  });
  return checked as unknown as z.ZodObject<Shape>;
}
