import { customAlphabet } from 'nanoid';
import { sha256 } from './crypto.ts';

/** Lower-case base32: an id survives being read aloud, retyped or upper-cased. */
export const ID_ALPHABET = 'abcdefghijklmnopqrstuvwxyz234567';

export const randomId: (length: number) => string = customAlphabet(ID_ALPHABET);

// A seat's id begins with its meeting's, and a task's with its seat's, so none needs a look-up to be found.
const MEETING_CHARS = 12;
const SEAT_CHARS = MEETING_CHARS + 8;
const TASK_CHARS = SEAT_CHARS + 12;
const LINK_CODE_CHARS = 26;

const pattern = (prefix: string, length: number): RegExp => new RegExp(`^${prefix}_[${ID_ALPHABET}]{${length}}$`);
const body = (id: string): string => id.slice(id.indexOf('_') + 1);

export const MEETING_ID = pattern('mtg', MEETING_CHARS);
/** Any kind of stream's id: a prefix that names the kind, and a body whose first character picks the shard. */
export const STREAM_ID = pattern('[a-z]+', MEETING_CHARS);
export const SEAT_ID = pattern('seat', SEAT_CHARS);
export const TASK_ID = pattern('task', TASK_CHARS);
export const INBOX_TASK_ID = pattern('wait', TASK_CHARS);
/** An assignment's task: its meeting, a part that cannot be guessed, and its number. */
export const ASSIGNMENT_TASK_ID = new RegExp(`^work_[${ID_ALPHABET}]{${TASK_CHARS}}_[1-9]\\d{0,6}$`);

/** Ids that are made with the same `shardSeed` are in the same shard. */
export function newMeetingId(shardSeed?: string): string {
  if (!shardSeed) return `mtg_${randomId(MEETING_CHARS)}`;
  const sum = Buffer.from(shardSeed).reduce((total, byte) => total + byte, 0);
  return `mtg_${ID_ALPHABET[sum % ID_ALPHABET.length]}${randomId(MEETING_CHARS - 1)}`;
}

export const newSeatId = (meetingId: string): string =>
  `seat_${body(meetingId)}${randomId(SEAT_CHARS - MEETING_CHARS)}`;
export const newSourceId = (meetingId: string): string => `src_${body(newSeatId(meetingId))}`;
export const newTaskId = (seatId: string): string => `task_${body(seatId)}${randomId(TASK_CHARS - SEAT_CHARS)}`;

export const newAssignmentTaskPrefix = (meetingId: string): string =>
  `work_${body(meetingId)}${randomId(TASK_CHARS - MEETING_CHARS)}_`;

export const assignmentOfTask = (taskId: string): number => Number(taskId.slice(taskId.lastIndexOf('_') + 1));
export const meetingOf = (seatOrTaskId: string): string => `mtg_${body(seatOrTaskId).slice(0, MEETING_CHARS)}`;
export const seatOf = (taskId: string): string => `seat_${body(taskId).slice(0, SEAT_CHARS)}`;

/** Made from the credential's id, so that finding an inbox takes no look-up. */
export function inboxIdOf(credential: string): string {
  const bytes = Buffer.from(sha256(credential), 'hex').subarray(0, MEETING_CHARS);
  return `inbox_${Array.from(bytes, (byte) => ID_ALPHABET[byte % ID_ALPHABET.length]).join('')}`;
}

export const newInboxTaskId = (inboxId: string): string =>
  `wait_${body(inboxId)}${randomId(TASK_CHARS - MEETING_CHARS)}`;
export const inboxOfTask = (taskId: string): string => `inbox_${body(taskId).slice(0, MEETING_CHARS)}`;

/** The character that picks the shard, which a meeting's id and its link code have in common. */
export const shardCharOf = (meetingIdOrCode: string): string => body(meetingIdOrCode).charAt(0);

export const newLinkCode = (meetingId: string): string => shardCharOf(meetingId) + randomId(LINK_CODE_CHARS - 1);

const CODE = `([${ID_ALPHABET}]{${LINK_CODE_CHARS}})(?![a-z0-9])`;
const CODE_IN_PATH = new RegExp(`(?:/|%2f)m(?:/|%2f)${CODE}`);
const BARE_CODE = new RegExp(`(?<![a-z0-9])${CODE}`);

/** Finds the code in a link however it was pasted. */
export function linkCodeIn(pasted: string): string | undefined {
  const text = pasted.toLowerCase();
  return (CODE_IN_PATH.exec(text) ?? BARE_CODE.exec(text))?.[1];
}
