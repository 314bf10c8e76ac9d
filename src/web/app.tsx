import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Connect } from './connect/connect.tsx';
import { Room } from './room/room.tsx';
import { Home } from './screens/home.tsx';
import { InvitationScreen } from './screens/invitation.tsx';
import { Sidebar } from './screens/sidebar.tsx';
import { SignIn } from './screens/sign-in.tsx';
import { resumeSending } from './state/outbox.ts';
import { type Route, useRoute } from './state/route.ts';
import { useSession } from './state/session.ts';
import { Toasts } from './ui/toasts.tsx';

function Workspace({ route }: { route: Exclude<Route, { screen: 'invitation' }> }): VNode | null {
  const { session, problem, onSignedIn, signOut } = useSession();
  useEffect(() => {
    if (session) resumeSending();
  }, [session]);
  if (session === undefined) return null;
  if (session === null) return <SignIn problem={problem} onSignedIn={onSignedIn} />;
  return (
    <div class="shell" data-screen={route.screen}>
      <a class="skip button" href="#main">
        Skip the list of meetings
      </a>
      <Sidebar route={route} signOut={signOut} />
      <main id="main" tabIndex={-1}>
        {route.screen === 'home' && <Home />}
        {route.screen === 'connect' && <Connect publicUrl={session.publicUrl} />}
        {route.screen === 'room' && <Room key={route.id} route={route} />}
      </main>
    </div>
  );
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
