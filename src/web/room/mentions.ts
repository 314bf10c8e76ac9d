import { unfinishedMention } from '../../base/mentions.ts';

const OFFERED = 8;

interface Completion {
  /** Where the `@` is. */
  start: number;
  names: string[];
}

/** The names that could finish an `@` just before the caret. A name may have spaces, and any of its words may match. */
export function completionAt(text: string, caret: number, names: string[]): Completion | undefined {
  const mention = unfinishedMention(text.slice(0, caret));
  if (!mention) return undefined;
  const typed = mention.typed.toLowerCase();
  const lowered = names.map((name) => name.toLowerCase());
  // A whole name and a space is a finished mention, even when a longer name starts the same.
  if (typed.endsWith(' ') && lowered.includes(typed.trimEnd())) return undefined;
  const fitting = names
    .filter((_, index) => ` ${lowered[index]}`.includes(` ${typed}`))
    .sort((a, b) => Number(b.toLowerCase() === typed) - Number(a.toLowerCase() === typed));
  return fitting.length > 0 ? { start: mention.start, names: fitting.slice(0, OFFERED) } : undefined;
}
