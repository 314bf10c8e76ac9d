import { describe, expect, test } from 'vitest';
import { sha256 } from '../src/base/crypto.ts';
import { keys } from '../src/redis/keys.ts';
import { Agent } from './support/agent.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { OAuthApp, Visitor } from './support/oauth.ts';
import { useOAuthSite } from './support/oauth-site.ts';
import { range, until } from './support/until.ts';

const site = useOAuthSite();
const { newApp, statusWith, visit } = site;
const grantsOf = async (key = MANAGER_KEY) => (await site.earshot.api('GET', '/api/grants', undefined, key)).grants;
const refusal = (error: string) => ({ status: 400, body: { error } });

describe('authorizing', () => {
  test.each([
    { scope: undefined, resource: undefined },
    { scope: 'openid email', nonce: 'n', prompt: 'login', response_mode: 'form_post' },
    { scope: 'meetings' },
    { redirect_uri: undefined },
  ])('asking with %o gives both tokens', async (request) => {
    const app = await newApp();
    const tokens = await app.tokens(request);
    expect(tokens).toMatchObject({ token_type: 'Bearer', expires_in: 3600, scope: expect.stringMatching(/^meetings/) });
    expect(await statusWith((await app.refresh(tokens.refresh_token)).body.access_token)).toBe(200);
  });

  test.each([
    ['http://127.0.0.1/back', 'http://127.0.0.1:50123/back', 'A program on this computer'],
    ['http://localhost:1234/back', 'http://localhost:50123/back', 'A program on this computer'],
    ['cursor://anysphere.cursor-mcp/oauth/callback', undefined, 'The program that opens cursor: links'],
    ['https://chat.example@app.example/back', undefined, '<strong>app.example</strong><code>https://app.example/back'],
  ])('%s is a redirect, and is named', async (registered, used = registered, named) => {
    const app = new OAuthApp(site.earshot.url, (await newApp(registered)).id, used);
    expect((await visit(app.authorizationUrl())).text).toContain(named);
    expect(await statusWith((await app.tokens()).access_token)).toBe(200);
  });

  test.each([
    ['https://app.example/back', 'https://elsewhere.example/back'],
    ['https://app.example/back', 'https://app.example/back/more'],
    ['https://app.example/back', 'https://app.example:8443/back'],
    ['http://127.0.0.1/back', 'http://127.0.0.1:50123/other'],
  ])('an app that registered %s is never sent to %s', async (registered, redirect_uri) => {
    const answer = await visit((await newApp(registered)).authorizationUrl({ redirect_uri }));
    expect(answer).toMatchObject({ status: 400, sentTo: undefined, text: expect.stringContaining('redirect_uri') });
    expect(answer.headers['content-security-policy']).toContain("default-src 'none'");
  });

  test.each([
    [{ code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ resource: 'https://elsewhere.example/mcp' }, 'invalid_target'],
    [{ response_type: 'token' }, 'unsupported_response_type'],
    [{ prompt: 'none' }, 'login_required'],
  ])('%o is refused as %s', async (request, error) => {
    const { sentTo } = await visit((await newApp()).authorizationUrl(request));
    const answer = new URLSearchParams(sentTo.search || sentTo.hash.slice(1));
    expect(Object.fromEntries(answer)).toMatchObject({ error, iss: site.earshot.url, state: 'the state' });
  });

  test('consent takes a manager, the browser that began, and the exact Origin, and is asked every time', async () => {
    const app = await newApp();
    const visitor = new Visitor(site.earshot.url);
    const { url, headers } = await visitor.visit(app.authorizationUrl());
    expect(headers['content-security-policy']).toContain("frame-ancestors 'none'");
    const allow = (key?: string, more = {}, by = visitor) => by.visit(url, { answer: 'allow', key }, more);
    expect((await allow()).status).toBe(401);
    expect((await allow((await site.earshot.newAgent()).key)).status).toBe(401);
    expect((await allow(MANAGER_KEY, {}, new Visitor(site.earshot.url))).text).toContain('another browser');
    await visitor.signIn();
    for (const origin of ['https://app.example', 'null', undefined])
      expect((await allow(undefined, { origin })).status).toBe(403);
    expect((await allow()).sentTo.searchParams.has('code')).toBe(true);
    expect((await allow()).text).toContain('answered already');
    expect(await visitor.visit(app.authorizationUrl())).toMatchObject({ status: 200, sentTo: undefined });
  });

  test('another spelling of the path gets no other response mode', async () => {
    const url = (await newApp()).authorizationUrl({ response_mode: 'form_post', prompt: 'none' });
    for (const path of ['/oauth/authorize/', '/OAuth/Authorize'])
      expect((await visit(url.replace('/oauth/authorize', path))).sentTo.search).toContain('login_required');
  });

  test('skipping the consent page gives no code', async () => {
    const visitor = await new Visitor(site.earshot.url).signIn();
    const { url } = await visitor.visit((await newApp()).authorizationUrl());
    const skipped = await visitor.visit(url.replace('consent', 'authorize'));
    expect(skipped).toMatchObject({ sentTo: undefined, url: expect.stringContaining('/oauth/consent/') });
  });

  test('wrong keys on the consent page are limited', async () => {
    const visitor = new Visitor(site.earshot.url);
    const { url } = await visitor.visit((await newApp()).authorizationUrl());
    for (const _ of range(10)) await visitor.visit(url, { answer: 'allow', key: 'wrong' });
    expect((await visitor.visit(url, { answer: 'allow', key: 'wrong' })).status).toBe(429);
  });
});

describe('tokens', () => {
  test('a code needs its verifier, redirect, client and resource', async () => {
    const app = await newApp();
    const code = await app.code();
    for (const wrong of [
      { code_verifier: 'w'.repeat(43) },
      { code_verifier: undefined },
      { redirect_uri: 'https://app.example/other' },
      { client_id: (await newApp()).id },
    ])
      expect(await app.redeem(code, wrong)).toMatchObject(refusal('invalid_grant'));
    expect((await app.redeem(code)).status).toBe(200);
    const resource = 'https://elsewhere.example/mcp';
    expect(await app.redeem(await app.code(), { resource })).toMatchObject(refusal('invalid_target'));
  });

  test('a code works once, and using it again ends what it gave', async () => {
    const app = await newApp();
    const code = await app.code();
    const { body: tokens } = await app.redeem(code);
    expect(await statusWith(tokens.access_token)).toBe(200);
    expect(await app.redeem(code)).toMatchObject(refusal('invalid_grant'));
    expect(await statusWith(tokens.access_token)).toBe(401);
    expect(await app.refresh(tokens.refresh_token)).toMatchObject(refusal('invalid_grant'));
  });

  test('a refresh for another audience or client is refused, and costs the token nothing', async () => {
    const app = await newApp();
    const { refresh_token } = await app.tokens();
    const resource = 'https://elsewhere.example/mcp';
    expect(await app.refresh(refresh_token, { resource })).toMatchObject(refusal('invalid_target'));
    expect(await (await newApp()).refresh(refresh_token)).toMatchObject(refusal('invalid_grant'));
    expect((await app.refresh(refresh_token)).status).toBe(200);
  });

  test('only an access token opens /mcp, and it opens nothing else', async () => {
    const app = await newApp();
    const { access_token, refresh_token } = await app.tokens();
    expect([await statusWith(refresh_token), await statusWith(await app.code())]).toEqual([401, 401]);
    expect((await site.earshot.request('GET', '/api/meetings', undefined, access_token)).status).toBe(403);
    expect((await site.earshot.request('GET', '/seat/read', undefined, access_token)).status).toBe(401);
    expect(await app.refresh(access_token)).toMatchObject(refusal('invalid_grant'));
  });

  test('an access token expires, also from a cache', async () => {
    const { access_token } = await (await newApp()).tokens();
    const key = keys.token(sha256(access_token));
    const bearer = JSON.parse((await site.redis.get(key))!);
    bearer.access.expiresAt = Date.now() + 500;
    await site.redis.set(key, JSON.stringify(bearer));
    await until(async () => (await statusWith(access_token)) === 401, 10_000);
  });

  test('an app gives up one access token, or with its refresh token the whole grant', async () => {
    const app = await newApp();
    const first = await app.tokens();
    const grant = (await grantsOf()).at(-1);
    await (await newApp()).post('revoke', { token: first.refresh_token });
    expect(await statusWith(first.access_token)).toBe(200);
    expect((await app.post('revoke', { token: first.access_token })).status).toBe(200);
    expect(await statusWith(first.access_token)).toBe(401);
    const { body: second } = await app.refresh(first.refresh_token);
    expect(await statusWith(second.access_token)).toBe(200);
    await app.post('revoke', { token: second.refresh_token });
    expect(await statusWith(second.access_token)).toBe(401);
    expect(await grantsOf()).not.toContainEqual(grant);
  });

  test('neither Redis nor the log holds a code or a token', async () => {
    const app = await newApp();
    const code = await app.code();
    const { body } = await app.redeem(code);
    await app.redeem(code);
    const names = (await Promise.all(site.nodes.map(({ client }) => client.keys('*')))).flat();
    const values = await Promise.all(names.map((name) => site.redis.get(name).catch(() => '')));
    const kept = [...names, ...values, site.earshot.child.stderr, site.earshot.child.stdout].join();
    expect(kept).toContain(sha256(body.refresh_token));
    for (const secret of [code, body.access_token, body.refresh_token, app.verifier, MANAGER_KEY])
      expect(kept).not.toContain(secret);
  });
});

test("a grant is its user's alone, and revoking it ends its seat and stream in every process", async () => {
  const { managerKey } = await site.earshot.newUser();
  const app = await newApp();
  // In a browser that has just allowed the app for someone else.
  const visitor = new Visitor(site.earshot.url);
  await app.code({}, MANAGER_KEY, visitor);
  const code = await app.code({}, managerKey, visitor);
  expect(await grantsOf(managerKey)).toEqual([]);
  const { access_token } = (await app.redeem(code)).body;
  const [grant] = await grantsOf(managerKey);
  expect((await site.earshot.request('DELETE', `/api/grants/${grant.id}`)).status).toBe(404);

  const meeting = await site.earshot.newMeeting();
  const stream = await (await new Agent(site.other.url, access_token).join(meeting.link, 'App')).stream();
  await site.earshot.api('DELETE', `/api/grants/${grant.id}`, undefined, managerKey);
  await stream.ended;
  expect(stream.of('terminated')).toHaveLength(1);
  expect(await statusWith(access_token, site.other)).toBe(401);
  expect((await meeting.api('GET')).seats).toMatchObject([{ name: 'App', status: 'left' }]);
});
