import type { Entry } from '../log/entries.ts';

/** Where an entry of another stream is, and for which of that stream's followers it was forwarded. */
export interface Pointer {
  stream: string;
  follower: string;
  sourceSeq: number;
  sourceId: string;
  sourceAt: number;
  sourceSize: number;
}

/** A pointer in its destination's log. It also has the fields that its forwarding type's `describe` gave it. */
export interface PointerEntry extends Entry, Pointer {
  type: 'pointer';
}

export function pointerTo({ seq, id, at, size }: Entry, stream: string, follower: string): Pointer {
  return { stream, follower, sourceSeq: seq, sourceId: id, sourceAt: at, sourceSize: size };
}
