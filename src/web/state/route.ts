import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

const ROOM_TABS = ['conversation', 'seats', 'assignments', 'notes', 'deliveries', 'search'] as const;
export type RoomTab = (typeof ROOM_TABS)[number];

export interface RoomRoute {
  screen: 'room';
  id: string;
  tab: RoomTab;
  /** The message that the address names. */
  seq?: number;
  /** Differs each time a link is followed, and is the same again after Back. */
  visit?: number;
}

export type Route =
  { screen: 'home' | 'connect' | 'notifications' } | RoomRoute | { screen: 'invitation'; code: string };

export const roomPath = (id: string, tab: RoomTab = 'conversation'): string =>
  `/meetings/${id}${tab === 'conversation' ? '' : `/${tab}`}`;

export const messagePath = (id: string, seq: number): string => `/meetings/${id}/${seq}`;

function roomRoute(id: string, last = ''): RoomRoute {
  const tab = ROOM_TABS.find((name) => name === last) ?? 'conversation';
  const digits = /^\d{1,15}/.exec(last)?.[0];
  return { screen: 'room', id, tab, seq: digits ? Number(digits) : undefined, visit: history.state?.visit };
}

function currentRoute(): Route {
  const [, section = '', id, tab] = location.pathname.split('/');
  const screen = section.toLowerCase();
  if (screen === 'm' && id) return { screen: 'invitation', code: id };
  if (screen === 'meetings' && id) return roomRoute(id, tab);
  return { screen: screen === 'connect' || screen === 'notifications' ? screen : 'home' };
}

export function navigate(path: string, { replace = false } = {}): void {
  history[replace || path === location.pathname ? 'replaceState' : 'pushState']({ visit: Math.random() }, '', path);
  dispatchEvent(new PopStateEvent('popstate'));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  return route;
}

const titleParts = { count: '', screen: '' };

function retitle(changes: Partial<typeof titleParts>): void {
  const { count, screen } = Object.assign(titleParts, changes);
  document.title = `${count}${screen}Earshot`;
}

export const showCountInTitle = (count: number): void => retitle({ count: count > 0 ? `(${count}) ` : '' });

export function useTitle(title?: string): void {
  useEffect(() => retitle({ screen: title ? `${title} · ` : '' }), [title]);
}
