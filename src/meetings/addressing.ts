import { LIMITS } from '../base/limits.ts';
import { nameKeys } from './names.ts';

export interface Addressee {
  name: string;
  /** Absent for `manager` and `all`. */
  seat?: string;
}

export interface Addressing {
  to: string[];
  addressed: string[] | 'all';
  /** Names in `to` that nobody has. */
  unknown: string[];
}

/** A roster's member is "id name". */
export function parseMember(member: string): Required<Addressee> {
  const space = member.indexOf(' ');
  return { seat: member.slice(0, space), name: member.slice(space + 1) };
}

/** Room for a name and its suffix. */
const LONGEST_NAME = LIMITS.nameChars + 8;
/** An `@` that is not part of an email address or a path, and what follows it on its line. */
const MENTION = new RegExp(`(?<![\\p{L}\\p{N}/])@([^\\s@][^\\n@]{0,${LONGEST_NAME}})`, 'gu');
/** Where a name may end inside a word: "@Codex's", "@Codex,please". */
const NAME_PART = /^[\p{L}\p{N}\p{M}_-]+(?:\.\p{N}+)*/u;

class Directory {
  private readonly byKey = new Map<string, Addressee>();
  private readonly longestInWords: number;

  constructor(roster: Addressee[]) {
    const everyone = [...roster, { name: 'manager' }, { name: 'all' }];
    for (const addressee of everyone) for (const key of nameKeys(addressee.name)) this.byKey.set(key, addressee);
    this.longestInWords = Math.max(...everyone.map(({ name }) => name.split(' ').length));
  }

  find(name: string): Addressee | undefined {
    if (name.length > LONGEST_NAME) return undefined;
    const [byCase, byShape] = nameKeys(name);
    return this.byKey.get(byCase) ?? this.byKey.get(byShape);
  }

  /** The longest name that `text` starts with. Only a name that has spaces is matched across them. */
  findAtStart(text: string): Addressee | undefined {
    const words = text.split(' ', this.longestInWords);
    for (let last = words.pop(); last !== undefined; last = words.pop()) {
      for (const ending of [last, NAME_PART.exec(last)?.[0]]) {
        const found = ending ? this.find([...words, ending].join(' ')) : undefined;
        if (found && found.name.split(' ').length > words.length) return found;
      }
    }
    return undefined;
  }
}

export function resolveAddressing(roster: Addressee[], to: string[], text: string): Addressing {
  const directory = new Directory(roster);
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
  const names = [...found].map(({ name }) => name);
  return {
    to: names,
    addressed: names.includes('all') ? 'all' : [...found].flatMap(({ seat }) => seat ?? []),
    unknown,
  };
}
