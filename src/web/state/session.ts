import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../types.ts';
import { ApiError, read, signedOut, stale, write } from './api.ts';
import { fetchDownloads } from './downloads.ts';
import { RETRY_MS, useDetail } from './polling.ts';
import { changedInAnotherTab, keepProof } from './proof.ts';

const SESSION = '/api/session';

interface SessionState {
  /** `undefined` until it is known, and `null` when nobody is signed in. */
  session: Session | null | undefined;
  problem?: string;
  onSignedIn(session: Session): void;
  signOut(): Promise<void>;
}

export async function signIn(given: { key: string } | { code: string }): Promise<Session> {
  const { proof, ...session } = await write<Session & { proof: string }>('POST', SESSION, given);
  keepProof({ user: session.user.id, proof });
  stale.tell();
  return session;
}

/** Who is signed in, for a part of the page that can do without knowing. */
export const useUser = (): Session['user'] | undefined => useDetail<Session>(SESSION)?.user;

/** Takes the one-time code out of the address, so that it stays out of the history. */
function takeCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code) history.replaceState(null, '', location.pathname);
  return code;
}

/** A code never replaces a session: otherwise a link could sign someone in as another user. */
async function resume(code: string | null): Promise<Session | null> {
  try {
    return await read<Session>(SESSION);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
    return code ? signIn({ code }) : null;
  }
}

export function useSession(): SessionState {
  const [session, setSession] = useState<Session | null>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    const show = (found: Session | null): void => {
      setSession(found);
      setProblem(undefined);
    };
    const start = (code: string | null): void =>
      void resume(code).then(show, (error: ApiError) => {
        setProblem(error.message);
        setSession((known) => known ?? null);
        // The store may be restarting, and the session still good.
        if (error.passing) setTimeout(start, RETRY_MS, null);
      });
    // An address pasted into a tab that already shows the page does not load it again.
    const onHashChange = (): void => {
      const code = takeCode();
      if (code) start(code);
    };
    start(takeCode());
    addEventListener('hashchange', onHashChange);
    const stops = [
      signedOut.listen(() => setSession((known) => known && null)),
      changedInAnotherTab.listen(() => start(null)),
      fetchDownloads(),
    ];
    return () => {
      removeEventListener('hashchange', onHashChange);
      for (const stop of stops) stop();
    };
  }, []);
  return {
    session,
    problem,
    onSignedIn: (started) => {
      setSession(started);
      setProblem(undefined);
    },
    signOut: async () => {
      await write('DELETE', SESSION);
      keepProof(undefined);
      setSession(null);
    },
  };
}
