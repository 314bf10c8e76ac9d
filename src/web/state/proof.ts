import { Topic } from './topic.ts';

// The server and its consent page know these two names from src/auth/session-names.ts.
const PROOF_HEADER = 'earshot-proof';
const PROOF_STORAGE_KEY = 'earshot-session';

interface StoredProof {
  user: string;
  proof: string;
}

/** Another tab has signed in or out. */
export const changedInAnotherTab = new Topic();

const stored = (): StoredProof | undefined =>
  JSON.parse(localStorage.getItem(PROOF_STORAGE_KEY) ?? 'null') ?? undefined;

/** A tab sends its own copy, so that it never acts as another user than the one it shows. */
let current = stored();

/** A cookie goes to every port of a host, so a session also needs this, which only Earshot's origin can read. */
export const proofHeader = (): Record<string, string> => (current ? { [PROOF_HEADER]: current.proof } : {});

const USER_DATA = 'earshot-user:';

/** What the storage keys of this tab's user start with. */
export const userPrefix = (): string => `${USER_DATA}${current?.user}:`;

function adopt(next: StoredProof | undefined): void {
  const userHasLeft = current && current.user !== next?.user;
  if (!userHasLeft) {
    current = next;
    return;
  }
  // Loading the page again is the sure way to drop all that the last user left on screen and in memory.
  current = undefined;
  sessionStorage.clear();
  location.reload();
}

/** Call with the proof after signing in, and with nothing after signing out. */
export function keepProof(next: StoredProof | undefined): void {
  if (next) localStorage.setItem(PROOF_STORAGE_KEY, JSON.stringify(next));
  else localStorage.removeItem(PROOF_STORAGE_KEY);
  // What anyone else typed must not stay where the next user of this browser could read it.
  for (const key of Object.keys(localStorage))
    if (key.startsWith(USER_DATA) && !key.startsWith(`${USER_DATA}${next?.user}:`)) localStorage.removeItem(key);
  adopt(next);
}

addEventListener('storage', () => {
  const next = stored();
  if (next?.proof === current?.proof) return;
  adopt(next);
  changedInAnotherTab.tell();
});
