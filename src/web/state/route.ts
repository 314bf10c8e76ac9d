import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

export type RoomTab = 'conversation' | 'seats' | 'deliveries';
export type Route =
  | { screen: 'home' }
  | { screen: 'connect' }
  | { screen: 'room'; id: string; tab: RoomTab }
  | { screen: 'invitation'; code: string };

export const roomPath = (id: string, tab: RoomTab = 'conversation'): string =>
  `/meetings/${id}${tab === 'conversation' ? '' : `/${tab}`}`;

function currentRoute(): Route {
  const [, section = '', id, tab] = location.pathname.split('/');
  const screen = section.toLowerCase();
  if (screen === 'm' && id) return { screen: 'invitation', code: id };
  if (screen === 'meetings' && id)
    return { screen: 'room', id, tab: tab === 'seats' || tab === 'deliveries' ? tab : 'conversation' };
  return { screen: screen === 'connect' ? 'connect' : 'home' };
}

export function navigate(path: string, { replace = false } = {}): void {
  history[replace || path === location.pathname ? 'replaceState' : 'pushState'](null, '', path);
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

export function useTitle(title?: string): void {
  useEffect(() => {
    document.title = title ? `${title} · Earshot` : 'Earshot';
  }, [title]);
}
