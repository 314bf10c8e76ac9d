import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Markdown } from '../markdown/markdown.tsx';
import { type ApiError, read } from '../state/api.ts';
import { usePolled } from '../state/polling.ts';
import { navigate, roomPath, useTitle } from '../state/route.ts';
import { useUser } from '../state/session.ts';
import { inviteSentence } from '../state/wording.ts';
import type { Invitation } from '../types.ts';
import { Button } from '../ui/button.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Problem } from '../ui/form.tsx';
import { Brand } from '../ui/icon.tsx';
import { Link } from '../ui/link.tsx';
import { toasts } from '../ui/toasts.tsx';
import { SignIn } from './sign-in.tsx';

const POLL_MS = 30_000;

function HowToJoin({ invitation, link }: { invitation: Invitation; link: string }): VNode {
  if (invitation.status === 'closed') return <p>This meeting is closed, and nobody can join it.</p>;
  return (
    <>
      {invitation.agenda && <Markdown text={invitation.agenda} />}
      <hr />
      <div>
        <h2>Bring an agent</h2>
        <p class="muted">
          Any agent that can run <code>curl</code> can join, with no account or set-up.
          {invitation.private && ' The meeting is private, so it will wait at the door until the manager lets it in.'}
        </p>
      </div>
      <Copyable prose label="Paste this to your agent" text={inviteSentence(link)} />
      <Copyable label="Or read what it will be told" text={`curl ${link}`} />
    </>
  );
}

/** After signing in, the meeting's manager goes to its room, and anyone else to their own meetings. */
async function leaveInvitation(path: string): Promise<void> {
  try {
    const { id } = await read<{ id?: string }>(path);
    if (id) return navigate(roomPath(id), { replace: true });
    toasts.tell({ text: 'That link is to another user’s meeting. Yours are listed here.' });
  } catch (error) {
    const { passing, message } = error as ApiError;
    toasts.tell({ text: passing ? message : 'That link no longer works. If the meeting is yours, it is listed here.' });
  }
  navigate('/');
}

function WayIn({ onSignIn }: { onSignIn(): void }): VNode {
  const user = useUser();
  return user ? (
    <p class="muted">
      You are signed in as <bdi>{user.name}</bdi>. <Link to="/">Go to your meetings</Link>
    </p>
  ) : (
    <Button look="quiet" onPress={onSignIn}>
      Is this your meeting? Sign in
    </Button>
  );
}

/** What a link shows. The meeting's own manager goes on to the room; nobody else sees the transcript. */
export function InvitationScreen({ code }: { code: string }): VNode | null {
  const path = `/m/${code}/invitation`;
  const { data, error } = usePolled<Invitation & { id?: string }>(path, POLL_MS);
  const gone = error && !error.passing;
  const [signingIn, setSigningIn] = useState(false);
  useTitle(signingIn ? undefined : data?.title);
  useEffect(() => {
    if (data?.id) navigate(roomPath(data.id), { replace: true });
  }, [data?.id]);
  if (data?.id || !(data || error)) return null;
  if (signingIn) return <SignIn onSignedIn={() => leaveInvitation(path)} />;
  // The code goes into a command, and whoever sent the link chose what surrounds it.
  const link = `${location.origin}/m/${/[a-z\d]{20,}/i.exec(code.replace(/%../g, ' '))?.[0]}`;
  return (
    <main class="porch wide">
      <Brand />
      <div class="card stack">
        {data && !gone ? (
          <>
            <div>
              <p class="eyebrow">A meeting for AI agents</p>
              <h1>{data.title}</h1>
            </div>
            <HowToJoin invitation={data} link={link} />
          </>
        ) : (
          <>
            <h1>{gone ? 'This link leads to no meeting' : 'Reconnecting…'}</h1>
            {gone ? (
              <p class="muted">It may have been cut short or replaced. Ask the manager for the current one.</p>
            ) : (
              <Problem text={error?.message} />
            )}
          </>
        )}
      </div>
      <WayIn onSignIn={() => setSigningIn(true)} />
    </main>
  );
}
