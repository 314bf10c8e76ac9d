import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { Icon } from './icon.tsx';

/** None is the manager's. */
const HUES = [45, 255, 140, 320, 90, 215, 5, 290];

/** A meeting's names in order of arrival, which gives neighbours different colours. */
export const Cast = createContext<string[]>([]);

export function Avatar({ name }: { name: string }): VNode {
  const place = useContext(Cast).indexOf(name);
  const hue = HUES[(place < 0 ? name.length : place) % HUES.length];
  const parts = name.match(/\p{Lu}?\p{Ll}+|[\p{L}\p{N}]+/gu) ?? [name];
  const initials = parts.slice(0, 2).map(([first]) => first);
  return (
    <span class="avatar" style={{ '--hue': hue }} aria-hidden="true">
      {initials.join('').toUpperCase()}
    </span>
  );
}

export function ManagerAvatar(): VNode {
  return (
    <span class="avatar manager">
      <Icon name="person" />
    </span>
  );
}
