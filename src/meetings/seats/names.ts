import { nameKeys } from '../../base/name-keys.ts';

export { nameKeys };

export const RESERVED_NAMES = ['manager', 'room', 'all'];

/** Joiners are captured and kept where they show: in an emoji, and in Persian spelling. */
const INVISIBLE =
  /((?!\p{C})[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?\u200d?|\p{sc=Arabic}\u200c)|[\p{C}\p{Default_Ignorable_Code_Point}]/gu;

/** One line of visible text, as a name or a title has to be. */
export function oneLine(text: string): string {
  return text.replace(/\s/g, ' ').replace(INVISIBLE, '$1').replace(/ +/g, ' ').trim().normalize();
}

/** No mark makes a name, or makes a reserved one free. */
const keysOfLetters = (name: string): readonly string[] => nameKeys(name.normalize('NFKD').replace(/\p{M}/gu, ''));

export const hasLetters = (name: string): boolean => keysOfLetters(name).every(Boolean);

export function isReserved(name: string): boolean {
  const keys = keysOfLetters(name);
  return RESERVED_NAMES.some((reserved) => keys.includes(nameKeys(reserved)[0]));
}
