import type { IncomingMessage } from 'node:http';
import { EarshotError, messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { chargeBody } from './body-meter.ts';

/** Parses the JSON object or list that came with a request. */
export function parseJson(request: IncomingMessage, text: string): object {
  chargeBody(request, countValues(text) * LIMITS.bytesPerValue);
  let problem = 'it is a single value';
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && value !== null) return value;
  } catch (error) {
    problem = messageOf(error);
  }
  throw new EarshotError('invalid_argument', `The body must be one JSON object: ${problem}`);
}

/** Checks the limits before parsing, because many small values are slow to parse, and deep ones overflow whatever walks them later. */
function countValues(text: string): number {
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
  return values;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
