import { PROOF_HEADER, PROOF_STORAGE_KEY } from '../../src/auth/session-names.ts';
import { MANAGER_KEY } from './earshot.ts';
import { call } from './http.ts';

async function signIn(url: string, key: string) {
  const { headers, body } = await call('POST', `${url}/api/session`, { key });
  return { cookie: String(headers['set-cookie']).split(';')[0]!, user: body.user.id, proof: body.proof as string };
}

/** The headers with which the page makes its requests. */
export async function sessionHeaders(url: string, key = MANAGER_KEY) {
  const { cookie, proof } = await signIn(url, key);
  return { cookie, [PROOF_HEADER]: proof };
}

/** Playwright's `storageState` for a browser that is signed in. */
export async function signedInState(url: string, key = MANAGER_KEY) {
  const { cookie, user, proof } = await signIn(url, key);
  const [name = '', value = ''] = cookie.split('=');
  const attributes = { path: '/', expires: -1, httpOnly: true, secure: false, sameSite: 'Lax' as const };
  return {
    cookies: [{ name, value, domain: new URL(url).hostname, ...attributes }],
    origins: [{ origin: url, localStorage: [{ name: PROOF_STORAGE_KEY, value: JSON.stringify({ user, proof }) }] }],
  };
}
