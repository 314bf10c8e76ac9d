import { z } from 'zod';
import { LIMITS } from '../../base/limits.ts';
import { guestJoinSchema, line, optional } from '../schemas.ts';

const asNames = (value: unknown): unknown => (typeof value === 'string' ? [value] : value);

// Strict, because a source with a misspelt "to" would wake every seat.
export const newSourceSchema = z.strictObject({
  name: guestJoinSchema.shape.name,
  to: optional(z.preprocess(asNames, z.array(line(LIMITS.titleChars)).max(LIMITS.sourceAddressees))),
});
