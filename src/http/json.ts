import { EarshotError, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';

/** Parses a caller's JSON object or list. */
export function parseJson(text: string): object {
  checkStructure(text);
  let problem = 'it is a single value';
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && value !== null) return value;
  } catch (error) {
    problem = messageOf(error);
  }
  throw new EarshotError('invalid_argument', `The body must be one JSON object: ${problem}`);
}

/** Before parsing, because many small values are slow to parse, and deep ones overflow whatever walks them later. */
function checkStructure(text: string): void {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === ']' || character === '}') depth--;
    else if (character === ',' || character === '[' || character === '{') {
      if (character !== ',' && ++depth > LIMITS.bodyDepth)
        throw new EarshotError('too_large', `The request body is nested over the limit of ${LIMITS.bodyDepth} levels.`);
      if (++values > LIMITS.bodyValues)
        throw new EarshotError(
          'too_large',
          `The request body is over the limit of ${LIMITS.bodyValues.toLocaleString('en-US')} JSON values.`,
        );
    }
  }
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
