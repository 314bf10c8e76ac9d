import type { TranscriptLine, TranscriptPage } from '../types.ts';

/** How many messages are added at a time. */
const STEP = 100;
/** A reader who stays at the end keeps this many, however long the meeting runs. */
const KEPT_AT_END = 300;
/** A reader who scrolls keeps this many, and loses those at the far side. */
const KEPT = 500;

/** An unbroken run of a meeting's messages. */
export interface Stretch {
  messages: TranscriptLine[];
  /** The position in the log that it reaches to. */
  after: number;
  hasEarlier: boolean;
  hasLater: boolean;
  /** The newest message, if it came while the room was open. */
  news?: TranscriptLine;
}

function keepFirst(stretch: Stretch, count: number): Stretch {
  const firstDropped = stretch.messages[count];
  if (!firstDropped) return stretch;
  return { ...stretch, messages: stretch.messages.slice(0, count), after: firstDropped.seq - 1, hasLater: true };
}

function keepLast(stretch: Stretch, count: number): Stretch {
  if (stretch.messages.length <= count) return stretch;
  return { ...stretch, messages: stretch.messages.slice(-count), hasEarlier: true };
}

const joined = (stretch: Stretch, { messages, after, hasMore }: TranscriptPage): Stretch => ({
  ...stretch,
  messages: [...stretch.messages, ...messages],
  after,
  hasLater: hasMore,
});

export const withEarlier = (stretch: Stretch, { messages, hasMore }: TranscriptPage): Stretch =>
  keepFirst({ ...stretch, messages: [...messages, ...stretch.messages], hasEarlier: hasMore }, KEPT);

export const withLater = (stretch: Stretch, page: TranscriptPage): Stretch =>
  keepLast(keepFirst(joined(stretch, page), stretch.messages.length + STEP), KEPT);

/** Nothing is taken from under a reader who has scrolled back. What does not fit is read when they come to it. */
export function withNews(stretch: Stretch, page: TranscriptPage, atEnd: boolean): Stretch {
  const all = { ...joined(stretch, page), news: page.messages.at(-1) ?? stretch.news };
  return atEnd ? keepLast(all, KEPT_AT_END) : keepFirst(all, Math.max(stretch.messages.length, KEPT_AT_END));
}
