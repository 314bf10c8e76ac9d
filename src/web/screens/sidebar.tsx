import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Route } from '../state/route.ts';
import { applyTheme, savedTheme, THEMES, type Theme } from '../state/theme.ts';
import type { Session } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Brand, Icon } from '../ui/icon.tsx';
import { Link } from '../ui/link.tsx';
import { NewMeeting } from './home.tsx';
import { Meetings } from './meeting-list.tsx';

function ThemeButton(): VNode {
  const [theme, setTheme] = useState(savedTheme);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] as Theme;
  const change = (): void => {
    applyTheme(next);
    setTheme(next);
  };
  return <Button look="quiet" icon={theme} label={`Theme: ${theme}. Switch to ${next}`} onPress={change} />;
}

export function Sidebar({
  route,
  user,
  signOut,
}: {
  route: Route;
  user: Session['user'];
  signOut(): Promise<void>;
}): VNode {
  return (
    <nav class="sidebar" aria-label="Meetings">
      <Link to="/">
        <Brand />
      </Link>
      <NewMeeting>New meeting</NewMeeting>
      <Meetings currentId={route.screen === 'room' ? route.id : undefined} />
      <div class="sidebar-foot">
        <Link to="/connect" class="button quiet" current={route.screen === 'connect'}>
          <Icon name="plug" />
          Connect
        </Link>
        <Link to="/notifications" class="button quiet" current={route.screen === 'notifications'}>
          <Icon name="bell" />
          Notifications
        </Link>
        <small class="clipped" title={user.name}>
          Signed in as <bdi>{user.name}</bdi>
        </small>
        <ThemeButton />
        <Button look="quiet" icon="exit" label="Sign out" onPress={signOut} />
      </div>
    </nav>
  );
}
