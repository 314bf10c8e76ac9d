import type { VNode } from 'preact';

const HUES = [45, 255, 320, 140, 85, 290, 10, 220];

/** A name always has the same colour. None is the manager's. */
export function Avatar({ name }: { name: string }): VNode {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 65_521, 0);
  const parts = name.match(/\p{Lu}?\p{Ll}+|[\p{L}\p{N}]+/gu) ?? [name];
  const initials = parts.slice(0, 2).map(([first]) => first);
  return (
    <span class="avatar" style={{ '--hue': HUES[hash % HUES.length] }} aria-hidden="true">
      {initials.join('').toUpperCase()}
    </span>
  );
}
