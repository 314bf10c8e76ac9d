import type { z } from 'zod';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};
const UNITS: Record<string, string> = { string: 'character', array: 'item' };

const quoted = (values: readonly unknown[]): string => values.map((value) => JSON.stringify(value)).join(', ');

function bound(origin: string, comparison: string, limit: number | bigint): string {
  const amount = `${comparison} ${limit.toLocaleString('en')}`;
  const unit = UNITS[origin];
  return unit ? `must have ${amount} ${unit}${limit === 1 ? '' : 's'}` : `must be ${amount}`;
}

/** What is wrong with a value, in words that a person or a model can act on. A schema's own message comes first. */
export function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'too_small':
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${quoted(issue.values)}`;
    case 'unrecognized_keys':
      return `${quoted(issue.keys)} ${issue.keys.length > 1 ? 'are' : 'is'} not known here; check the spelling`;
    default:
      return undefined;
  }
}
