import { EarshotError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { mentionsIn, piecesOf } from '../../base/mentions.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import { nameKeys } from '../seats/names.ts';
import { type Member, parseRoster } from '../seats/roster.ts';
import { type Addressee, readRoster, type Speaker } from './commands.ts';

export interface Addressing {
  to: Addressee[];
  /** Names in `to` that nobody has. */
  unknown: string[];
  /** The first few mentions of names that nobody has. */
  unknownMentions: string[];
}

/** Room for a name and its suffix. */
const LONGEST_NAME = LIMITS.nameChars + 8;
const MOST_UNKNOWN_MENTIONS = 5;
/** A word that could be someone's name, with its suffix if it has one. */
const NAME_LIKE = /^\p{L}[\p{L}\p{N}\p{M}]*(?:_[\p{L}\p{N}]+|-\p{N}+)*/u;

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
    for (const piece of piecesOf(text)) {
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
    const names = directory.find(given)
      ? [given]
      : given.split(/[,，、]/, LIMITS.seats + 2).filter((name) => name.trim());
    for (const name of names) {
      const addressee = directory.find(name);
      if (addressee) found.add(addressee);
      else unknown.push(name.trim());
    }
    if (unknown.length > 0) break;
  }
  const unknownMentions = new Set<string>();
  for (const following of mentionsIn(text)) {
    const addressee = directory.findAtStart(following);
    if (addressee) found.add(addressee);
    else if (unknownMentions.size < MOST_UNKNOWN_MENTIONS) {
      const [word] = NAME_LIKE.exec(following) ?? [];
      if (word) unknownMentions.add(word);
    }
  }
  return { to: [...found], unknown, unknownMentions: [...unknownMentions] };
}

/** Finds whom a speaker addresses among those who are seated now. A name in `to` that nobody has is an error. */
export async function address(
  runner: CommandRunner,
  speaker: Speaker,
  to: string[],
  text: string,
): Promise<Addressing> {
  if (to.length === 0 && mentionsIn(text).length === 0) return { to: [], unknown: [], unknownMentions: [] };
  const roster = parseRoster((await readRoster(runner, speaker)).rows);
  const addressing = resolveAddressing(roster, to, text);
  const [stranger] = addressing.unknown;
  if (stranger === undefined) return addressing;
  const names = [...roster.map(({ name }) => name), 'manager', 'all'].join(', ');
  throw new EarshotError(
    'invalid_argument',
    `to: nobody here is called "${stranger.slice(0, 80)}". The names are: ${names}.`,
  );
}
