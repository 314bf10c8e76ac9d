/** Why a meeting needs its manager, in the order in which they are listed. */
export const NEEDS = ['mention', 'knock', 'paused', 'question', 'empty', 'delivery'] as const;
export type Need = (typeof NEEDS)[number];

/** A meeting's score in its manager's list is the time of its latest activity, plus this while it has a need. */
export const NEEDS_FIRST = 1e13;

/** What waits for the manager in one meeting. */
export interface Attention {
  /** The manager's read position: a `seq`. */
  read: number;
  /** The messages after it, other than the manager's own and the room's announcements. */
  unread: number;
  needsYou: Need[];
}

/** The same, as Lua gives it. */
export interface StoredAttention {
  read?: number;
  unread: number;
  needs?: Partial<Record<Need, number>>;
}

export function attentionOf({ read = 0, unread, needs = {} }: StoredAttention): Attention {
  return { read, unread, needsYou: NEEDS.filter((need) => needs[need]) };
}
