import type { IncomingMessage } from 'node:http';
import { EarshotError } from '../base/errors.ts';
import { inBinaryUnits, LIMITS } from '../base/limits.ts';
import { decodeUtf8 } from '../base/utf8.ts';
import { chargeBody } from './body-meter.ts';
import { parseJson } from './json.ts';
import { queryOf } from './router.ts';

/** About what a request costs to keep before any of its body has come. */
const REQUEST_BYTES = 4096;
/** About what each piece of a body costs to keep, beyond its length. */
const CHUNK_BYTES = 128;

type Refuse = (error: EarshotError) => void;

/** The bodies that are still arriving in this process. When they take too much memory, the oldest is refused. */
class UnfinishedBodies {
  private readonly sizes = new Map<Refuse, number>();
  private total = 0;

  grow(refuse: Refuse, bytes: number): void {
    this.sizes.set(refuse, (this.sizes.get(refuse) ?? 0) + bytes);
    this.total += bytes;
    if (this.total <= LIMITS.unfinishedBodiesBytes) return;
    for (const refuseOldest of this.sizes.keys()) {
      refuseOldest(new EarshotError('unavailable', 'Too many request bodies are arriving at once. Try again shortly.'));
      if (this.total <= LIMITS.unfinishedBodiesBytes) return;
    }
  }

  forget(refuse: Refuse): void {
    this.total -= this.sizes.get(refuse) ?? 0;
    this.sizes.delete(refuse);
  }
}

const unfinished = new UnfinishedBodies();

const tooLarge = (mostBytes: number): EarshotError =>
  new EarshotError('too_large', `The request body is over the limit of ${inBinaryUnits(mostBytes)}.`);
const brokenOff = (): EarshotError => new EarshotError('invalid_argument', 'The request body broke off.');
const tooSlow = (refuse: Refuse): void =>
  refuse(new EarshotError('invalid_argument', `The request body must arrive within ${LIMITS.bodySeconds} seconds.`));

const statedLengthOf = ({ headers }: IncomingMessage): number => Number(headers['content-length'] ?? 0);

/** Call this only once the caller is known. The request keeps no reference to what is returned. */
function readBytes(request: IncomingMessage, mostBytes: number = LIMITS.bodyBytes): Buffer | Promise<Buffer> {
  // A kilobyte of gzip would make the server do a megabyte's work.
  if ((request.headers['content-encoding'] || 'identity').toLowerCase() !== 'identity')
    throw new EarshotError('invalid_argument', 'Send the request body uncompressed, with no Content-Encoding.');
  const statedLength = statedLengthOf(request);
  if (statedLength > mostBytes) throw tooLarge(mostBytes);
  if (request.destroyed) throw brokenOff();
  chargeBody(request, statedLength);
  if (statedLength === 0 || request.readableLength < statedLength) return awaitBytes(request, mostBytes);
  // Most bodies come with their headers, and need no deadline.
  const bytes: Buffer = request.read();
  request.resume();
  return bytes;
}

function awaitBytes(request: IncomingMessage, mostBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const stop = (): void => {
      clearTimeout(deadline);
      unfinished.forget(refuse);
      request.off('data', onData).off('end', onEnd).off('close', onClose);
    };
    const refuse: Refuse = (error) => {
      stop();
      reject(error);
    };
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      length += chunk.length;
      if (length > mostBytes) refuse(tooLarge(mostBytes));
      else if (!request.complete) unfinished.grow(refuse, chunk.length + CHUNK_BYTES);
    };
    const onEnd = (): void => {
      stop();
      resolve(Buffer.concat(chunks, length));
    };
    const onClose = (): void => refuse(brokenOff());
    const deadline = setTimeout(tooSlow, LIMITS.bodySeconds * 1000, refuse);
    request.on('data', onData).on('end', onEnd).on('close', onClose);
    if (!request.complete) unfinished.grow(refuse, REQUEST_BYTES);
  });
}

export async function readText(request: IncomingMessage, mostBytes?: number): Promise<string> {
  const bytes = await readBytes(request, mostBytes);
  // A body of no stated length can be counted only now.
  chargeBody(request, bytes.length - statedLengthOf(request));
  return decodeUtf8(bytes, 'The request body');
}

/** Reads JSON whatever the content type says, because `curl -d` calls it a form. No body is an empty object. */
export async function readJson(request: IncomingMessage, mostBytes?: number): Promise<object> {
  return parseJson(request, (await readText(request, mostBytes)) || '{}');
}

/**
 * Reads JSON, or a `text/plain` body as the value of `field`, with the other fields in the query. Plain text needs no
 * escaping, so a shell can send any words unchanged. JSON that is labelled as text is known by one of `signsOfJson`.
 */
export async function readJsonOrText(
  request: IncomingMessage,
  field: string,
  mostBytes?: number,
  signsOfJson = [field],
): Promise<object> {
  const { type, charset } = contentTypeOf(request);
  if (type !== 'text/plain') return readJson(request, mostBytes);
  const text = await readText(request, mostBytes);
  // Given JSON and no type, fetch and other libraries label it "text/plain;charset=UTF-8".
  const json = charset === undefined ? undefined : jsonIn(request, text);
  return json && signsOfJson.some((name) => name in json)
    ? json
    : { ...queryOf(request), [field]: withoutLastLineEnd(text) };
}

export function contentTypeOf({ headers }: IncomingMessage): { type: string; charset?: string } {
  const [type = '', charset] = (headers['content-type'] ?? '').split(';');
  return { type: type.trim().toLowerCase(), charset };
}

/** The last line end is the here-document's or the file's. */
export const withoutLastLineEnd = (text: string): string => text.replace(/\r?\n$/, '');

/** The JSON object or list that a text is, if it is one. */
export function jsonIn(request: IncomingMessage, text: string): object | undefined {
  try {
    return parseJson(request, text);
  } catch (error) {
    if (error instanceof EarshotError && error.code === 'rate_limited') throw error;
    return undefined;
  }
}
