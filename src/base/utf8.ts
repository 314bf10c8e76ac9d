import { isUtf8 } from 'node:buffer';
import { EarshotError } from './errors.ts';

const decoder = new TextDecoder();

/** Refuses any other encoding, since a guess would store garbled words. A zero byte is the sign of UTF-16. */
export function decodeUtf8(bytes: Buffer, source: string): string {
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new EarshotError('invalid_argument', `${source} is not UTF-8 text. Save or send it as UTF-8.`);
  return decoder.decode(bytes);
}
