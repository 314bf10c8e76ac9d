import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../types.ts';
import { ApiError, read, signedOut, write } from './api.ts';
import { RETRY_MS } from './polling.ts';

const SESSION = '/api/session';

interface SessionState {
  /** `undefined` until it is known, and `null` when nobody is signed in. */
  session: Session | null | undefined;
  problem?: string;
  onSignedIn(session: Session): void;
  signOut(): Promise<void>;
}

export const signIn = (proof: { key: string } | { code: string }): Promise<Session> => write('POST', SESSION, proof);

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
        // The store may be restarting, and the cookie still good.
        if (error.passing) setTimeout(start, RETRY_MS, null);
      });
    // An address pasted into a tab that already shows the page does not load it again.
    const onHashChange = (): void => {
      const code = takeCode();
      if (code) start(code);
    };
    start(takeCode());
    addEventListener('hashchange', onHashChange);
    const stopListening = signedOut.listen(() => setSession((known) => known && null));
    return () => {
      removeEventListener('hashchange', onHashChange);
      stopListening();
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
      sessionStorage.clear();
      setSession(null);
    },
  };
}
