import * as sdk2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { OAuthApp } from './support/oauth.ts';
import { useOAuthSite } from './support/oauth-site.ts';
import { range } from './support/until.ts';

const site = useOAuthSite();
const { ageRefreshes, newApp, statusWith } = site;
const REPEAT_MS = 120_000;
const HOUR_MS = 3_600_000;
const refused = { status: 400, body: { error: 'invalid_grant' } };

async function refreshed(app: OAuthApp, tokens, more = {}) {
  const { status, body } = await app.refresh(tokens.refresh_token, more);
  expect([status, body.error]).toEqual([200, undefined]);
  expect(await statusWith(body.access_token)).toBe(200);
  return body;
}

describe('a repeated refresh', () => {
  test('gets a working pair in any process, whichever answer the app keeps', async () => {
    const app = await newApp();
    const apps = [app, new OAuthApp(site.other.url, app.id, app.redirectUri)];
    let kept = await app.tokens();
    for (const round of range(4)) {
      await ageRefreshes(HOUR_MS);
      kept = (await Promise.all(range(4).map((index) => refreshed(apps[index % 2]!, kept))))[round];
    }
    await ageRefreshes(HOUR_MS);
    await refreshed(app, kept);
  });

  // Answer 1 is the one that the app has used, and so replaced.
  test.each([0, 2, 3])('works after a successor was used, and answer %i lasts', async (keep) => {
    const app = await newApp();
    const first = await app.tokens();
    await ageRefreshes(HOUR_MS);
    const answers = [await refreshed(app, first), await refreshed(app, first)];
    answers.push(await refreshed(app, answers[1]));
    await ageRefreshes(REPEAT_MS - 20_000);
    answers.push(await refreshed(app, first));
    await ageRefreshes(HOUR_MS);
    await refreshed(app, answers[keep]);
  });

  test.each([0, HOUR_MS])('ends the grant after 2 minutes, with the first use %i ms after sign-in', async (ms) => {
    const app = await newApp();
    const first = await app.tokens();
    const grant = (await site.earshot.api('GET', '/api/grants')).grants.at(-1);
    await ageRefreshes(ms);
    const latest = await refreshed(app, first);
    await ageRefreshes(REPEAT_MS / 2);
    await refreshed(app, first);
    await ageRefreshes(REPEAT_MS / 2);
    expect(await app.refresh(first.refresh_token)).toMatchObject(refused);
    expect(await statusWith(latest.access_token)).toBe(401);
    expect(await app.refresh(latest.refresh_token)).toMatchObject(refused);
    expect((await site.earshot.api('GET', '/api/grants')).grants.map(({ id }) => id)).not.toContain(grant.id);
  });

  test('whose two answers both stay in use gives a thief away', async () => {
    const app = await newApp();
    const first = await app.tokens();
    const [kept, stolen] = [await refreshed(app, first), await refreshed(app, first)];
    await ageRefreshes(HOUR_MS);
    const thief = await refreshed(app, stolen);
    await ageRefreshes(REPEAT_MS);
    expect(await app.refresh(kept.refresh_token)).toMatchObject(refused);
    expect(await statusWith(thief.access_token)).toBe(401);
  });
});

describe('a token request', () => {
  test.each(['offline_access', 'meetings offline_access', 'openid email claudeai'])(
    'may name the scope %s',
    async (scope) => {
      const app = await newApp();
      const tokens = await refreshed(app, await app.tokens({ scope: 'openid email claudeai' }), { scope });
      expect(tokens).toMatchObject({ scope: 'meetings' });
      expect(tokens).not.toHaveProperty('id_token');
    },
  );

  test('may spell the resource in any way, and in another at each step', async () => {
    const { url } = site.earshot;
    const spellings = [`${url}/mcp`.toUpperCase(), `${url.replace('127.0.0.1', 'LocalHost')}/mcp/`, url, undefined];
    const app = await newApp();
    let { body: tokens } = await app.redeem(await app.code({ resource: spellings[0] }), { resource: spellings[1] });
    for (const resource of spellings) tokens = await refreshed(app, tokens, { resource });
  });
});

test.each([
  ['@modelcontextprotocol/sdk 1.x', { Client, StreamableHTTPClientTransport }],
  ['@modelcontextprotocol/client 2.x', sdk2],
])('%s stays signed in when parallel calls find the access token gone', async (_, sdk: any) => {
  const app = await newApp();
  const issuer = site.earshot.url;
  let tokens = { ...(await app.tokens()), issuer };
  const signOuts: string[] = [];
  const authProvider = {
    redirectUrl: app.redirectUri,
    clientMetadata: { redirect_uris: [app.redirectUri] },
    clientInformation: () => ({ client_id: app.id, issuer }),
    tokens: () => tokens,
    saveTokens: (saved) => {
      tokens = saved;
    },
    codeVerifier: () => '',
    saveCodeVerifier: () => {},
    redirectToAuthorization: () => void signOuts.push('asked to sign in'),
    invalidateCredentials: (what) => void signOuts.push(`threw away ${what}`),
  };
  const presented: string[] = [];
  const observed = (url, init) => {
    if (String(url).endsWith('/oauth/token')) presented.push(new URLSearchParams(init.body).get('refresh_token')!);
    return fetch(url, init);
  };
  // Two connections that share their tokens, as two windows of one app do.
  const clients = await Promise.all(
    range(2).map(async () => {
      const client = new sdk.Client({ name: 'test', version: '1' });
      const url = new URL(`${site.earshot.url}/mcp`);
      await client.connect(new sdk.StreamableHTTPClientTransport(url, { authProvider, fetch: observed }));
      onTestFinished(() => client.close());
      return client;
    }),
  );
  for (const _ of range(10)) {
    await ageRefreshes(HOUR_MS);
    await app.post('revoke', { token: tokens.access_token });
    const calls = range(4).map((index) => clients[index % 2].callTool({ name: 'meeting_list', arguments: {} }));
    for (const result of await Promise.all(calls)) expect(result.structuredContent).toMatchObject({ seats: [] });
  }
  expect(signOuts).toEqual([]);
  expect(presented.length).toBeGreaterThan(new Set(presented).size);
});
