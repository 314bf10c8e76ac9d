import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Connect } from './connect/connect.tsx';
import { useNeeds } from './needs/needs.ts';
import { Notifications } from './needs/notifications.tsx';
import { Room } from './room/room.tsx';
import { Home } from './screens/home.tsx';
import { InvitationScreen } from './screens/invitation.tsx';
import { Sidebar } from './screens/sidebar.tsx';
import { SignIn } from './screens/sign-in.tsx';
import { resumeSending } from './state/outbox.ts';
import { type Route, useRoute } from './state/route.ts';
import { useSession } from './state/session.ts';
import type { Session } from './types.ts';
import { Toasts } from './ui/toasts.tsx';

function Shell({ route, session, signOut }: { route: Route; session: Session; signOut(): Promise<void> }): VNode {
  useEffect(resumeSending, []);
  const needs = useNeeds();
  return (
    <div class="shell" data-screen={route.screen}>
      <a class="skip button" href="#main">
        Skip the list of meetings
      </a>
      <Sidebar route={route} user={session.user} signOut={signOut} />
      <main id="main" tabIndex={-1}>
        {route.screen === 'home' && <Home needs={needs} />}
        {route.screen === 'notifications' && <Notifications />}
        {route.screen === 'connect' && <Connect publicUrl={session.publicUrl} />}
        {route.screen === 'room' && <Room key={route.id} route={route} />}
      </main>
    </div>
  );
}

function Workspace({ route }: { route: Route }): VNode | null {
  const { session, problem, onSignedIn, signOut } = useSession();
  if (session === undefined) return null;
  if (session === null) return <SignIn problem={problem} onSignedIn={onSignedIn} />;
  return <Shell route={route} session={session} signOut={signOut} />;
}

export function App(): VNode {
  const route = useRoute();
  return (
    <>
      {route.screen === 'invitation' ? <InvitationScreen code={route.code} /> : <Workspace route={route} />}
      <Toasts />
    </>
  );
}
