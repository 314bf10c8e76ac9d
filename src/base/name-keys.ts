import { LRUCache } from 'lru-cache';
import unhomoglyph from 'unhomoglyph';

/**
 * Marks that tell words apart: the vowel signs of Indic scripts and Thai, and the voicing marks of kana. Accents, and
 * the optional vowels of Arabic and Hebrew, are often left off by someone who means the same name.
 */
const SPELLING_MARK = String.raw`(?:[\u3099\u309a]|(?![\p{sc=Inherited}\p{sc=Common}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Cyrillic}\p{DI}])\p{M})`;
const SEPARATORS = new RegExp(String.raw`(?!${SPELLING_MARK})[\s\p{P}\p{M}\p{C}\p{DI}]`, 'gu');
/** The table of look-alikes would turn some of those marks into accents. */
const BETWEEN_SPELLING_MARKS = new RegExp(`(?:(?!${SPELLING_MARK}).)+`, 'gu');

function skeleton(text: string): string {
  return text
    .normalize('NFKD')
    .replace(SEPARATORS, '')
    .replace(BETWEEN_SPELLING_MARKS, (letters) => unhomoglyph(letters));
}

/** By way of capitals, where "ß" and "ss" meet. */
const foldCase = (text: string): string => text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ');

/** Digits map to themselves, so that Lua can put a suffix on a key as it does on a name. */
function comparable(text: string): string {
  return skeleton(foldCase(text)).toLowerCase().replace(SEPARATORS, '').replaceAll('l', '1').replaceAll('o', '0');
}

type NameKeys = readonly [string, string];

const cache = new LRUCache<string, NameKeys>({
  max: 5000,
  memoMethod: (name) => [comparable(name), comparable(skeleton(name))],
});

/**
 * Two names are the same when they share a key. It takes two, because case and shape disagree: "I" is "i" by case
 * and "l" by shape. Seats store their keys, so a change here needs a migration.
 */
export function nameKeys(name: string): NameKeys {
  return cache.memo(name);
}
