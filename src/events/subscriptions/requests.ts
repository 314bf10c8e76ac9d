import { ignoring } from '../refusals.ts';
import type { Interest, StreamKinds } from '../stream-kinds.ts';
import { parseCursor } from '../wire.ts';
import type { Start } from './commands.ts';

/** Where a request asks to start, as it came over the wire. */
export interface StartRequest {
  cursor?: string | null;
  maxAgeMs?: number | null;
}

export function startOf({ stream }: Interest, { cursor, maxAgeMs }: StartRequest): Start {
  return { cursor: parseCursor(cursor, stream), maxAgeMs: maxAgeMs ?? undefined };
}

/** For `catch`: has the stream's kind say why a command gave the caller no access. */
export function explainedBy(
  streamKinds: StreamKinds,
  interest: Interest,
  owner: string,
): (error: unknown) => Promise<never> {
  return async (error) => {
    ignoring('no_access')(error);
    throw (await streamKinds.of(interest.stream).explainLostAccess(interest, owner)).error;
  };
}
