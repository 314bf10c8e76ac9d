import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { Icon } from './icon.tsx';

/** None is the manager's. */
const HUES = [45, 255, 140, 320, 90, 215, 5, 290];

/** A meeting's seats in order of arrival, which gives neighbours different colours. */
export const Cast = createContext<{ id: string; name: string }[]>([]);

/** Without `seat`, it has the colour of the latest seat of that name. */
export function Avatar({ name, seat }: { name: string; seat?: string }): VNode {
  const place = useContext(Cast).findLastIndex((one) => (seat ? one.id === seat : one.name === name));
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
