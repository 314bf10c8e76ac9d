/** One record of a log. Its other fields belong to whoever appended it. */
export interface Entry {
  type: string;
  seq: number;
  id: string;
  at: number;
  /** The length of the stored JSON. */
  size: number;
  /** `at` as text, kept once an event has needed it. */
  timestamp?: string;
}

/** A hint that is not an entry. A stream's owner may publish others, which the engine ignores. */
export type Signal =
  /** The stream's state or one of its subscriptions has changed. */
  | { type: 'revised' }
  /** A follower has lost its access. */
  | { type: 'access'; follower: string }
  /** What a follower's events without a cursor are made from has changed. */
  | { type: 'follower'; follower: string }
  /** The stream was closed or deleted. */
  | { type: 'ended' };

/** What a stream's channel carries. A hint only says "look again", so losing one loses nothing. */
export type Hint = Entry | Signal;

export const isEntry = (hint: object): hint is Entry => 'seq' in hint;

export function parseStored<Parsed = Entry>(json: string): Parsed {
  const parsed = JSON.parse(json);
  parsed.size = json.length;
  return parsed;
}

export const parseEntries = <Parsed = Entry>(rows: string[]): Parsed[] => rows.map((row) => parseStored<Parsed>(row));

/** Whether a hint says that this follower may have heard its last. */
export function endsFollowing(hint: { type: string; follower?: string }, follower: string): boolean {
  return hint.type === 'ended' || (hint.type === 'access' && hint.follower === follower);
}

/** Whether a hint that is no entry is a reason for this follower's push to look again. */
export function concerns(hint: Signal, follower: string): boolean {
  return endsFollowing(hint, follower) || (hint.type === 'follower' && hint.follower === follower);
}
