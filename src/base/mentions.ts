// The grammar of a mention, for the server and the page alike. The page's bundle takes this file, so it imports nothing.

/** In scripts that are written without spaces, a name may start or end at any character. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const IN_WORD = String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])`;

/** Input methods for Chinese and Japanese type a wide `@`. */
export const AT_SIGNS = '@＠﹫';
const AT = `[${AT_SIGNS}]`;
/** More than any name and its suffix take. */
const REACH = 80;

/** An `@` that is not part of an email address or a path ("@Ann/@Bob" is neither). */
const OPENING = String.raw`${AT}(?<!${IN_WORD}${AT})(?<!(?<!${AT}[^\s/]{1,${REACH}})/${AT})`;
const FOLLOWING = String.raw`[^\s${AT_SIGNS}][^\n${AT_SIGNS}]{0,${REACH}}`;
/** The rest of a package's name, such as `@codex/sdk`. */
const PACKAGE = String.raw`[\w.-]{1,${REACH}}/[a-z\d*]`;
const MENTION = new RegExp(`${OPENING}(?!${PACKAGE})(${FOLLOWING})`, 'gu');
const UNFINISHED_MENTION = new RegExp(`${OPENING}(${FOLLOWING}|)$`, 'u');
const ANY_AT = new RegExp(AT);

/** A name ends with a piece: "@Codex's" and "@Codex-please" are for Codex, "@Codex-2" and "@Codexes" are not. */
const PIECE = new RegExp(String.raw`${IN_WORD}+(?:_${IN_WORD}+|[.\-]\p{N}${IN_WORD}*)*|.\p{M}*`, 'gu');
const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/s;

const blank = (text: string): string => '\n'.repeat(text.length);

/** A run of backticks opens a span that the next run of its length closes. */
function withoutCodeSpans(line: string): string {
  const runs = [...line.matchAll(/`+/g)];
  const closerOf = new Map<RegExpExecArray, RegExpExecArray | undefined>();
  const nextOfLength = new Map<number, RegExpExecArray>();
  for (const run of [...runs].reverse()) {
    closerOf.set(run, nextOfLength.get(run[0].length));
    nextOfLength.set(run[0].length, run);
  }
  let prose = '';
  for (const run of runs) {
    const closer = run.index >= prose.length ? closerOf.get(run) : undefined;
    if (!closer) continue;
    prose += line.slice(prose.length, run.index) + blank(line.slice(run.index, closer.index + closer[0].length));
  }
  return prose + line.slice(prose.length);
}

/** The text with line ends in place of its code, so that everything else keeps its place. */
function withoutCode(text: string): string {
  let openFence: string | undefined;
  const inProse = (line: string): string => {
    const [, fence, info] = FENCE.exec(line) ?? [];
    if (!openFence && !fence) return line.includes('`') ? withoutCodeSpans(line) : line;
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence) && !info?.trim()) openFence = undefined;
    return blank(line);
  };
  return text.split('\n').map(inProse).join('\n');
}

/** What follows each `@` that may address someone. Which name that is depends on who is in the room. */
export function mentionsIn(text: string): string[] {
  if (!ANY_AT.test(text)) return [];
  return Array.from(withoutCode(text).matchAll(MENTION), (match) => match[1] as string);
}

/** The mention that `text` ends in: where its `@` is, and what has been typed after it. */
export function unfinishedMention(text: string): { start: number; typed: string } | undefined {
  const match = UNFINISHED_MENTION.exec(withoutCode(text));
  return match ? { start: match.index, typed: match[1] as string } : undefined;
}

/** Finds and captures, in prose, a mention of any name that the pattern `choices` matches. */
export const mentionOfAny = (choices: string): RegExp =>
  new RegExp(`(${OPENING}(?!${PACKAGE})(?:${choices}))(?!${IN_WORD})`, 'iu');

/** Splits what follows an `@` at each place where a name may end. */
export function* piecesOf(following: string): Generator<string> {
  for (const [piece] of following.matchAll(PIECE)) yield piece;
}
