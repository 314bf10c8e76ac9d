import type { MeetingEntry, MessageEntry } from './entries.ts';

// What wakes a seat is written here only. Each entry has tags, and a rule adds and subtracts tags to reach 1 or 0.
// TypeScript applies a rule to one entry. Lua (marks.lua) applies the same rule to counts of stored tags, and so counts
// what is new for a seat without reading the log.

/** Short, because each is stored with every entry that has it. Those marked "of a seat" end in that seat's id. */
export const TAGS = {
  notMessage: 'p',
  /** A message from the manager or the room, or to `@all`. */
  forAll: 'a',
  /** Of a seat: it sent the message. */
  from: 'f',
  /** Of a seat: another seat addressed it by name. */
  to: 't',
  /** Of a seat: it sent a message to `@all`. */
  ownForAll: 'o',
  /** A seat's coming or going that the others are told of. */
  change: 'c',
  /** Of a seat: it is the one that came or went. */
  ownChange: 'j',
} as const;

export const ANNOUNCED_CHANGES: Record<string, true> = { joined: true, left: true, removed: true };

/** A term with no tag stands for every entry. */
interface Term {
  sign: 1 | -1;
  tag?: string;
  ofSeat?: true;
}

export const WAKE_RULES = {
  all: [{ sign: 1 }, { sign: -1, tag: TAGS.notMessage }, { sign: -1, tag: TAGS.from, ofSeat: true }],
  mentions: [
    { sign: 1, tag: TAGS.to, ofSeat: true },
    { sign: 1, tag: TAGS.forAll },
    { sign: -1, tag: TAGS.ownForAll, ofSeat: true },
  ],
  participants: [
    { sign: 1, tag: TAGS.change },
    { sign: -1, tag: TAGS.ownChange, ofSeat: true },
  ],
} satisfies Record<string, Term[]>;

export type WakeRule = keyof typeof WAKE_RULES;

/** Within a meeting, the end of a seat's id is enough to tell it from the others. */
const seatTag = (tag: string, seat: string): string => tag + seat.slice(-8);

/** A message with no `seat` is the manager's or the room's. */
export function tagsOfMessage({ seat, addressed = [] }: Pick<MessageEntry, 'seat' | 'addressed'>): string[] {
  if (!seat) return [TAGS.forAll];
  if (addressed === 'all') return [seatTag(TAGS.from, seat), TAGS.forAll, seatTag(TAGS.ownForAll, seat)];
  const others = addressed.filter((other) => other !== seat);
  return [seatTag(TAGS.from, seat), ...others.map((other) => seatTag(TAGS.to, other))];
}

function tagsOf(entry: MeetingEntry): string[] {
  if (entry.type === 'message') return tagsOfMessage(entry);
  if (!ANNOUNCED_CHANGES[entry.change]) return [TAGS.notMessage];
  return [TAGS.notMessage, TAGS.change, seatTag(TAGS.ownChange, entry.seat)];
}

export function wakes(entry: MeetingEntry, seat: string, rule: WakeRule = 'all'): boolean {
  entry.tags ??= tagsOf(entry);
  let sum = 0;
  for (const { sign, tag, ofSeat } of WAKE_RULES[rule] as Term[]) {
    if (tag === undefined || entry.tags.includes(ofSeat ? seatTag(tag, seat) : tag)) sum += sign;
  }
  return sum > 0;
}
