import type { Only } from '../types.ts';
import type { MeetingEntry, MessageEntry } from './entries.ts';

// What wakes a seat is written here only. Each entry has tags, and a rule adds and subtracts tags to reach 1 or 0.
// TypeScript applies a rule to one entry. Lua (marks.lua) applies the same rule to counts of stored tags, and so counts
// what is new for a seat without reading the log.

/** Short, because each is stored with every entry that has it. Those marked "of a seat" end in that seat's id. */
export const TAGS = {
  notMessage: 'p',
  /** Of a seat: it sent the message. */
  from: 'f',
  /** Of a seat: someone else addressed it by name. */
  to: 't',
  /** Someone else addressed the manager by name. */
  toManager: 'm',
  /** The manager's own message, or one of the room's that does not address them. */
  notForManager: 'x',
  /** A message that counts as a mention of every seat. */
  forAll: 'a',
  /** Of a seat: `forAll` does not count for it, because it sent the message or has `to` already. */
  exceptFor: 'o',
  /** A message that is not relevant to every seat: it is quiet, or for those whom it names. */
  narrow: 'n',
  /** Of a seat: it sent a narrow message. */
  ownNarrow: 'w',
  quiet: 'q',
  /** Of a seat: it sent a quiet message. */
  ownQuiet: 'u',
  /** Of a seat: an assignment's task brings it this news, so its wait does not end for it too. */
  inTask: 'k',
  /** Of a seat: the same, for news that counts as a mention of it. */
  mentionInTask: 'h',
  /** These four wake nobody. They find answers and early mentions, for replies.lua. Of a seat: it sent a reply. */
  ownReply: 'y',
  /** Of a seq and a seat: the seat replied to that message. */
  ownReplyTo: 's',
  /** Of a seq: a seat's reply to that message, unless it is quiet. */
  replyTo: 'r',
  /**
   * Of a name: it was mentioned while nobody had it. It shares its letter with `notForManager`, but always ends in the
   * name's hash, which that never does, and marks are looked up by their whole tag.
   */
  awaiting: 'x',
  /** A seat's coming or going that the others are told of. */
  change: 'c',
  /** Of a seat: it is the one that came or went. */
  ownChange: 'j',
} as const;

/** The tags of a message: its own, those of the seat that sent it, and those of each other seat that it names. */
interface Tagging {
  plain: string[];
  ofSender: string[];
  ofAddressee: string[];
}

/** By whom a message is for. `audienceOf` picks the row, here and in post.lua. */
export const AUDIENCES = {
  nobody: { plain: [], ofSender: [TAGS.from], ofAddressee: [] },
  all: { plain: [TAGS.forAll], ofSender: [TAGS.from, TAGS.exceptFor], ofAddressee: [] },
  named: { plain: [TAGS.narrow], ofSender: [TAGS.from, TAGS.ownNarrow], ofAddressee: [TAGS.to] },
  // Under `mentions`, a seat hears the manager whomever the manager addresses.
  namedByManager: { plain: [TAGS.narrow, TAGS.forAll], ofSender: [], ofAddressee: [TAGS.to, TAGS.exceptFor] },
  quiet: { plain: [TAGS.narrow, TAGS.quiet], ofSender: [TAGS.from, TAGS.ownNarrow, TAGS.ownQuiet], ofAddressee: [] },
} satisfies Record<string, Tagging>;

export const ANNOUNCED_CHANGES: Record<string, true> = { joined: true, left: true, removed: true };

/** A term with no tag stands for every entry. */
interface Term {
  sign: 1 | -1;
  tag?: string;
  ofSeat?: true;
}

const FROM_OTHERS: Term[] = [
  { sign: 1 },
  { sign: -1, tag: TAGS.notMessage },
  { sign: -1, tag: TAGS.from, ofSeat: true },
];

export const WAKE_RULES = {
  all: FROM_OTHERS,
  notQuiet: [...FROM_OTHERS, { sign: -1, tag: TAGS.quiet }, { sign: 1, tag: TAGS.ownQuiet, ofSeat: true }],
  relevant: [
    ...FROM_OTHERS,
    { sign: -1, tag: TAGS.narrow },
    { sign: 1, tag: TAGS.ownNarrow, ofSeat: true },
    { sign: 1, tag: TAGS.to, ofSeat: true },
  ],
  mentions: [
    { sign: 1, tag: TAGS.to, ofSeat: true },
    { sign: 1, tag: TAGS.forAll },
    { sign: -1, tag: TAGS.exceptFor, ofSeat: true },
  ],
  /** What the manager has to read. */
  manager: [{ sign: 1 }, { sign: -1, tag: TAGS.notMessage }, { sign: -1, tag: TAGS.notForManager }],
  participants: [
    { sign: 1, tag: TAGS.change },
    { sign: -1, tag: TAGS.ownChange, ofSeat: true },
  ],
} satisfies Record<string, Term[]>;

export type WakeRule = keyof typeof WAKE_RULES;

/** A quiet message rings no doorbell, whatever the doorbell listens for. */
export const ringRuleOf = (only: Only): WakeRule => (only === 'all' ? 'notQuiet' : only);

/** Within a meeting, the end of a seat's id is enough to tell it from the others. */
const seatTag = (tag: string, seat: string): string => tag + seat.slice(-8);

function audienceOf({ role, quiet, addressed }: MessageEntry, namesAnother: boolean): keyof typeof AUDIENCES {
  if (quiet) return 'quiet';
  if (addressed === 'all') return 'all';
  if (namesAnother) return role === 'manager' ? 'namedByManager' : 'named';
  return role === 'manager' || role === 'room' ? 'all' : 'nobody';
}

function tagsOfMessage(entry: MessageEntry): string[] {
  const { seat, role, quiet, to, addressed = [] } = entry;
  const others = addressed === 'all' ? [] : addressed.filter((other) => other !== seat);
  const toManager = role !== 'manager' && to?.includes('manager') === true;
  const { plain, ofSender, ofAddressee }: Tagging = AUDIENCES[audienceOf(entry, toManager || others.length > 0)];
  const tags = [...plain];
  if (toManager && !quiet) tags.push(TAGS.toManager);
  if (role === 'manager' || (role === 'room' && !toManager)) tags.push(TAGS.notForManager);
  if (seat) for (const tag of ofSender) tags.push(seatTag(tag, seat));
  for (const other of others) for (const tag of ofAddressee) tags.push(seatTag(tag, other));
  return tags;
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
