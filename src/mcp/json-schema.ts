import { z } from 'zod';

interface ObjectSchema {
  type: 'object';
  [keyword: string]: unknown;
}

/** A schema as clients are shown it: plain, and open to additions. */
export function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema: _, ...plain } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => {
      delete jsonSchema.additionalProperties;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { ...plain, type: 'object' };
}
