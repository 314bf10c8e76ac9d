import { z } from 'zod';
import { EarshotError } from './errors.ts';
import { inPlainWords } from './problems.ts';

/** Checks a caller's arguments. A refinement with `params.tooLarge` marks a size limit. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(coerce(schema, input ?? {}), { error: inPlainWords });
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

/**
 * Models send `"true"` for `true`, a list as its JSON, and `null` for what they mean to leave out. This gives each value
 * the type that its place in the schema asks for. Text stays as it is where text is wanted, or where it fits no type.
 */
function coerce(schema: z.core.$ZodType, value: unknown): unknown {
  if (value === undefined) return value;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'optional':
    case 'default': {
      const inner = coerce(def.innerType, value);
      return inner === null && !z.safeParse(def.innerType, null).success ? undefined : inner;
    }
    case 'nullable':
      return coerce(def.innerType, value);
    case 'pipe':
      return coerce(def.in._zod.def.type === 'transform' ? def.out : def.in, value);
    case 'boolean':
      return unquote(typeof value === 'string' ? value.toLowerCase() : value, /^(true|false)$/);
    case 'number':
      return unquote(value, /^-?\d/);
    case 'enum':
      return value === 'null' && !Object.values(def.entries).includes(value) ? null : value;
    case 'array': {
      const list = unquote(value, /^\[/);
      return Array.isArray(list) ? list.map((item) => coerce(def.element, item)) : list;
    }
    case 'object':
      return coerceFields(def.shape, unquote(value, /^\{/));
    default:
      return value;
  }
}

function coerceFields(shape: z.core.$ZodShape, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const fields: Record<string, unknown> = { ...value };
  for (const name in shape) {
    if (fields[name] === undefined) continue;
    fields[name] = coerce(shape[name] as z.core.$ZodType, fields[name]);
    if (fields[name] === undefined) delete fields[name];
  }
  return fields;
}

/** Longer text is not parsed, since the limits on a body's structure do not reach inside its strings. */
const MOST_QUOTED_CHARS = 65_536;

/** The value that a string spells in JSON, if it looks like the wanted kind. */
function unquote(value: unknown, looksRight: RegExp): unknown {
  if (typeof value !== 'string' || value.length > MOST_QUOTED_CHARS) return value;
  const text = value.trim();
  if (text === '') return undefined;
  try {
    return text === 'null' || looksRight.test(text) ? JSON.parse(text) : value;
  } catch {
    return value;
  }
}
