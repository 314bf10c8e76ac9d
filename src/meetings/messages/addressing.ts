import { LIMITS } from '../../base/limits.ts';
import { nameKeys } from '../seats/names.ts';
import type { Member } from '../seats/roster.ts';

/** As `postMessage` in post.lua takes it. */
export interface Addressee {
  name: string;
  /** The seat's. Absent for `manager` and `all`. */
  id?: string;
}

export interface Addressing {
  to: Addressee[];
  /** Names in `to` that nobody has. */
  unknown: string[];
}

/** Room for a name and its suffix. */
const LONGEST_NAME = LIMITS.nameChars + 8;
/** In scripts that are written without spaces, a name may start or end at any character. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const IN_WORD = String.raw`[[\p{L}\p{N}\p{M}]--${UNSPACED}]`;
/** An `@` that is not part of an email address or a path ("@Ann/@Bob" is neither), and what follows it on its line. */
const MENTION = new RegExp(
  String.raw`@(?<!${IN_WORD}@)(?<!(?<!@[^\s\/]{1,${LONGEST_NAME}})\/@)([^\s@][^\n@]{0,${LONGEST_NAME}})`,
  'gv',
);
/** A name ends with a piece: "@Codex's" and "@Codex-please" are for Codex, "@Codex-2" and "@Codexes" are not. */
const PIECE = new RegExp(String.raw`${IN_WORD}+(?:_${IN_WORD}+|[.\-]\p{N}${IN_WORD}*)*|.`, 'gv');

class Directory {
  private readonly byKey = new Map<string, Addressee>();
  private longestKey = 0;

  constructor(roster: Addressee[]) {
    for (const addressee of [...roster, { name: 'manager' }, { name: 'all' }]) {
      for (const key of nameKeys(addressee.name)) {
        this.byKey.set(key, addressee);
        this.longestKey = Math.max(this.longestKey, key.length);
      }
    }
  }

  find(name: string): Addressee | undefined {
    return name.length > LONGEST_NAME ? undefined : this.withKeys(...nameKeys(name));
  }

  /** The longest name that `text` starts with. Only a name that has spaces is matched across them. */
  findAtStart(text: string): Addressee | undefined {
    let longest: Addressee | undefined;
    let [byCase, byShape, spaces] = ['', '', 0];
    for (const [piece] of text.matchAll(PIECE)) {
      if (piece.trim() === '') spaces++;
      const keys = nameKeys(piece);
      if (!keys[0] && !keys[1]) continue;
      byCase += keys[0];
      byShape += keys[1];
      if (Math.min(byCase.length, byShape.length) > this.longestKey) break;
      const found = this.withKeys(byCase, byShape);
      if (found && found.name.split(' ').length > spaces) longest = found;
    }
    return longest;
  }

  private withKeys(byCase: string, byShape: string): Addressee | undefined {
    return this.byKey.get(byCase) ?? this.byKey.get(byShape);
  }
}

export function resolveAddressing(roster: Member[], to: string[], text: string): Addressing {
  const directory = new Directory(roster.map(({ seat, name }) => ({ id: seat, name })));
  const found = new Set<Addressee>();
  const unknown: string[] = [];
  for (const given of to) {
    const names = directory.find(given) ? [given] : given.split(',', LIMITS.seats + 2).filter((name) => name.trim());
    for (const name of names) {
      const addressee = directory.find(name);
      if (addressee) found.add(addressee);
      else unknown.push(name.trim());
    }
    if (unknown.length > 0) break;
  }
  for (const [, following = ''] of text.matchAll(MENTION)) {
    const addressee = directory.findAtStart(following);
    if (addressee) found.add(addressee);
  }
  return { to: [...found], unknown };
}
