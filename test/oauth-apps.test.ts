import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { Agent } from './support/agent.ts';
import { call } from './support/http.ts';
import { Visitor } from './support/oauth.ts';
import { useOAuthSite } from './support/oauth-site.ts';
import { inParallel, range } from './support/until.ts';

const site = useOAuthSite();
const { forgetRegistrations, newApp, statusWith, visit } = site;

describe('discovery', () => {
  test.each(['127.0.0.1', 'localhost'])('a 401 at %s leads to the metadata, and on to a token', async (name) => {
    const base = site.earshot.url.replace('127.0.0.1', name);
    const get = (url: string, method = 'GET') =>
      call(method, url.replace(name, '127.0.0.1'), undefined, { host: new URL(url).host });
    const { status, headers } = await get(`${base}/mcp`, 'POST');
    const metadataUrl = `${base}/.well-known/oauth-protected-resource/mcp`;
    expect([status, headers['www-authenticate']]).toEqual([
      401,
      `Bearer resource_metadata="${metadataUrl}", scope="meetings"`,
    ]);
    const { resource, authorization_servers } = (await get(metadataUrl)).body;
    expect([resource, authorization_servers]).toEqual([`${base}/mcp`, [site.earshot.url]]);
    expect(await statusWith((await (await newApp()).tokens({ resource })).access_token)).toBe(200);
  });

  test('@modelcontextprotocol/sdk 1.x finds its way to a token, and refreshes it', async () => {
    let [client, tokens, verifier, startUrl] = [] as any[];
    const redirectUrl = 'http://localhost:50123/back';
    const visitor = await new Visitor(site.earshot.url).signIn();
    const provider = {
      redirectUrl,
      clientMetadata: { redirect_uris: [redirectUrl] },
      clientInformation: () => client,
      saveClientInformation: (value) => (client = value),
      tokens: () => tokens,
      saveTokens: (value) => (tokens = value),
      codeVerifier: () => verifier,
      saveCodeVerifier: (value) => (verifier = value),
      redirectToAuthorization: (url) => (startUrl = url.href),
    };
    const serverUrl = `${site.earshot.url}/mcp`;
    await auth(provider, { serverUrl });
    const { sentTo } = await visitor.visit((await visitor.visit(startUrl)).url, { answer: 'allow' });
    await auth(provider, { serverUrl, authorizationCode: sentTo.searchParams.get('code') });
    const first = tokens.access_token;
    await auth(provider, { serverUrl });
    expect(tokens.access_token).not.toBe(first);
    expect(await statusWith(tokens.access_token)).toBe(200);
  });

  test('the server offers what hosted apps look for, and says when a token is bad', async () => {
    expect(await site.earshot.api('GET', '/.well-known/oauth-authorization-server')).toMatchObject({
      issuer: site.earshot.url,
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none'],
      authorization_response_iss_parameter_supported: true,
      client_id_metadata_document_supported: true,
    });
    const { headers } = await new Agent(site.earshot.url, 'nonsense').post('tools/list');
    expect(headers['www-authenticate']).toMatch(/^Bearer error="invalid_token", resource_metadata=/);
  });
});

describe('registering', () => {
  test('keeps a name and redirects, and gives no secret or other flow', async () => {
    const app = await newApp(undefined, {
      client_name: 'n'.repeat(500),
      token_endpoint_auth_method: 'client_secret_post',
      grant_types: ['authorization_code', 'client_credentials'],
      scope: 'claudeai',
      logo_uri: 'https://app.example/logo.png',
    });
    expect(app.metadata).toMatchObject({
      client_name: 'n'.repeat(64),
      token_endpoint_auth_method: 'none',
      grant_types: ['authorization_code', 'refresh_token'],
    });
    expect(Object.keys(app.metadata).join()).not.toMatch(/secret|logo/);
    expect((await app.tokens()).refresh_token).toBeTruthy();
  });

  test.each([
    'http://app.example/back',
    'javascript:alert(1)',
    'https://app.example/#fragment',
    'not a url',
    `https://app.example/${'x'.repeat(4096)}`,
  ])('refuses the redirect number %#', async (redirectUri) => {
    await expect(newApp(redirectUri)).rejects.toThrow(/^400 .*redirect_uris/);
  });

  test.each(['{', '[]', '{}', '{"redirect_uris":7}', '{"redirect_uris":[null]}'])('refuses %s', async (body) => {
    expect(await site.earshot.request('POST', '/oauth/register', body, null)).toMatchObject({
      status: 400,
      body: { error: expect.stringMatching(/^invalid_/) },
    });
  });

  test('is limited, in a burst and whatever address is claimed', async () => {
    await forgetRegistrations();
    const register = (index: number) =>
      site.earshot.request('POST', '/oauth/register', { redirect_uris: ['https://app.example/back'] }, null, {
        'x-forwarded-for': `203.0.113.${index}`,
      });
    const answers = await inParallel(40, 40, register);
    expect(answers.filter(({ status }) => status === 201)).toHaveLength(30);
    expect(answers.find(({ status }) => status !== 201)).toMatchObject({
      status: 429,
      headers: { 'retry-after': '60' },
      body: { error: 'temporarily_unavailable' },
    });
  });

  test('past 1,000 the oldest apps give way, but not one that was allowed', async () => {
    const [allowed, idle] = [await newApp(), await newApp()];
    const { refresh_token } = await allowed.tokens();
    const byAge = keys.pendingByAge('client');
    await site.redis.zadd(byAge, ...range(1000).flatMap((index) => [Date.now(), keys.pending('client', `${index}`)]));
    await newApp();
    expect(await site.redis.zcard(byAge)).toBe(1000);
    expect(await visit(idle.authorizationUrl())).toMatchObject({ status: 400, sentTo: undefined });
    expect((await allowed.refresh(refresh_token)).status).toBe(200);
  });
});
