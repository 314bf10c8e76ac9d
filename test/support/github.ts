import { createHmac, randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { call } from './http.ts';

/** GitHub's published payloads, from the `@octokit/webhooks-examples` package. */
export const GITHUB_EVENTS: { name: string; examples: any[] }[] = createRequire(import.meta.url)(
  '@octokit/webhooks-examples',
);

export const exampleOf = (event: string, action?: string) =>
  structuredClone(GITHUB_EVENTS.find(({ name }) => name === event)!.examples.find((each) => each.action === action));

/** Posts as GitHub does. It signs with Node's own HMAC, and not with the library that Earshot checks by. */
export function postAsGitHub(source: { url: string; secret: string }, event: string, payload: unknown, headers = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  return call('POST', source.url, body, {
    'x-github-event': event,
    'x-github-delivery': randomUUID(),
    'x-hub-signature-256': `sha256=${createHmac('sha256', source.secret).update(body).digest('hex')}`,
    ...headers,
  });
}
