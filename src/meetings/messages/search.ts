import { z } from 'zod';
import { EarshotError } from '../../base/errors.ts';
import { Slots } from '../../base/slots.ts';
import type { Release } from '../../events/log/wakeups.ts';
import { optional, position } from '../schemas.ts';
import type { MessageEntry } from './entries.ts';
import { type TranscriptLine, toLine } from './lines.ts';
import type { MeetingLog } from './log.ts';

const QUERY_CHARS = 200;
const MOST_TERMS = 10;
const PAGE = { messages: 50, chars: 256_000 };
/** Others' requests are served between steps, so a step has to be short even when every message is at its limit. */
const STEP_ENTRIES = 100;

/** Words, and phrases in straight or curly quotes. */
function termsOf(query: string): string[] {
  const parts = query.toLowerCase().matchAll(/["“”]([^"“”]+)["“”]|\S+/g);
  return [...new Set([...parts].map(([word, phrase]) => phrase ?? word))];
}

export const searchSchema = z.object({
  q: z
    .string()
    .max(QUERY_CHARS)
    .transform(termsOf)
    .refine((terms) => terms.length > 0, 'must not be empty')
    .refine((terms) => terms.length <= MOST_TERMS, `must have at most ${MOST_TERMS} words; put a phrase in quotes`),
  before: optional(position),
});

export interface SearchPage {
  /** Newest first. */
  messages: TranscriptLine[];
  hasMore: boolean;
  /** What was looked for, in lower case. */
  terms: string[];
}

function hasAll({ text }: MessageEntry, terms: string[]): boolean {
  const lowered = text.toLowerCase();
  return terms.every((term) => lowered.includes(term));
}

/** Finds messages by reading the log backwards. With no index, sending and storing cost nothing more. */
export class Search {
  /** A user's searches run one after another. */
  private readonly turns = new Slots(1);

  constructor(private readonly meetingLog: MeetingLog) {}

  async find(
    manager: string,
    id: string,
    { q: terms, before = Infinity }: z.output<typeof searchSchema>,
    release: Release,
  ): Promise<SearchPage> {
    const { head } = await this.meetingLog.read(id, 0, manager);
    return this.turns.during(manager, async () => {
      const messages: TranscriptLine[] = [];
      let chars = 0;
      for (let through = Math.min(head, before - 1); through > 0; through -= STEP_ENTRIES) {
        if (release.released) throw new EarshotError('unavailable', 'The search was cut short. Search again.');
        const entries = await this.meetingLog.range(id, Math.max(0, through - STEP_ENTRIES), through);
        for (const entry of entries.reverse()) {
          if (entry.type !== 'message' || !hasAll(entry, terms)) continue;
          if (messages.length === PAGE.messages || chars > PAGE.chars) return { messages, hasMore: true, terms };
          messages.push(toLine(entry));
          chars += entry.size;
        }
      }
      return { messages, hasMore: false, terms };
    });
  }
}
