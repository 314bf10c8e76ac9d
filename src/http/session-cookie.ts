import type { IncomingMessage } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';
import { PROOF_HEADER } from '../auth/session-names.ts';
import type { SessionSecrets } from '../auth/sessions.ts';

const SESSION_COOKIE = 'earshot_session';

/** Both secrets of a session, or nothing. A form can't set a header, so it passes the proof as a field. */
export function sessionOf({ headers }: IncomingMessage, proofField?: string): SessionSecrets | undefined {
  const proof = proofField ?? headers[PROOF_HEADER];
  const token = parseCookie(headers.cookie ?? '')[SESSION_COOKIE];
  return token && typeof proof === 'string' ? { token, proof } : undefined;
}

export function sessionCookie({ headers }: IncomingMessage, token: string, lifeMs: number): string {
  return stringifySetCookie(SESSION_COOKIE, token, {
    httpOnly: true,
    sameSite: 'lax',
    path: '/',
    secure: headers.origin?.startsWith('https:'),
    maxAge: lifeMs / 1000,
  });
}
