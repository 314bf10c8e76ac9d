import { LRUCache } from 'lru-cache';
import unhomoglyph from 'unhomoglyph';

export const RESERVED_NAMES = ['manager', 'room', 'all'];

const SEPARATORS = /[\s\p{P}\p{M}\p{C}\p{Default_Ignorable_Code_Point}]/gu;
/** Joiners are captured and kept where they show: in an emoji, and in Persian spelling. */
const INVISIBLE =
  /((?!\p{C})[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?\u200d?|\p{sc=Arabic}\u200c)|[\p{C}\p{Default_Ignorable_Code_Point}]/gu;

/** One line of visible text, as a name or a title has to be. */
export function oneLine(text: string): string {
  return text.replace(/\s/g, ' ').replace(INVISIBLE, '$1').replace(/ +/g, ' ').trim().normalize();
}

function skeleton(text: string): string {
  return unhomoglyph(text.normalize('NFKD').replace(SEPARATORS, ''));
}

/** By way of capitals, where "ß" and "ss" meet. */
const foldCase = (text: string): string => text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ');

/** Digits map to themselves, so that join.lua can put a suffix on a key as it does on a name. */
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
 * and "l" by shape.
 */
export function nameKeys(name: string): NameKeys {
  return cache.memo(name);
}

export function isReserved(name: string): boolean {
  const keys = nameKeys(name);
  return RESERVED_NAMES.some((reserved) => keys.includes(nameKeys(reserved)[0]));
}
