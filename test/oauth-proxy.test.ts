import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { Agent } from './support/agent.ts';
import { Earshot, MANAGER_KEY } from './support/earshot.ts';
import { call } from './support/http.ts';
import { OAuthApp, serveTls, startProxy, Visitor } from './support/oauth.ts';
import { TestRedis } from './support/redis.ts';
import { until } from './support/until.ts';

let [earshot, redis, proxy, publisher] = [] as any[];
let proxyHeaders = {};
const documents = new Map<string, (response) => void>();
const fetched: string[] = [];

beforeAll(async () => {
  redis = await TestRedis.start();
  proxy = await startProxy(
    () => earshot.url,
    () => proxyHeaders,
  );
  publisher = await serveTls(({ url }, response) => {
    fetched.push(url!);
    documents.get(url!)!(response);
  });
  earshot = await Earshot.start({
    EARSHOT_REDIS_URL: redis.url,
    EARSHOT_PUBLIC_URL: proxy.origin,
    EARSHOT_TRUSTED_CALLBACK_ORIGINS: publisher.origin,
  });
});

beforeEach(() => {
  proxyHeaders = {};
  fetched.length = 0;
});

afterAll(async () => {
  proxy.stop();
  publisher.stop();
  await earshot.stop();
  await redis.stop();
});

const statusWith = async (token: string, base = proxy.origin) =>
  (await new Agent(base, token).post('tools/list')).status;
const manager = () => new Visitor(proxy.origin).signIn();

test.each([
  [
    'forges forwarding headers',
    () => ({
      'x-forwarded-host': 'forged.example',
      'x-forwarded-proto': 'http',
      'x-forwarded-prefix': '/forged',
      forwarded: 'host=forged.example;proto=http',
    }),
  ],
  ['rewrites Host', () => ({ host: new URL(earshot.url).host })],
])('every address is the public one when a proxy %s', async (_, headers) => {
  proxyHeaders = headers();
  const challenge = (await call('POST', `${proxy.origin}/mcp`)).headers['www-authenticate'];
  expect(challenge).toContain(`resource_metadata="${proxy.origin}/.well-known/`);
  const wellKnown = async (name: string) => (await call('GET', `${proxy.origin}/.well-known/${name}`)).body;
  expect(await wellKnown('oauth-protected-resource')).toMatchObject({ resource: `${proxy.origin}/mcp` });
  expect(await wellKnown('oauth-authorization-server')).toMatchObject({ issuer: proxy.origin });

  const app = await OAuthApp.register(proxy.origin);
  const { headers: start } = await call('GET', app.authorizationUrl());
  expect(start.location).toContain(`${proxy.origin}/oauth/consent/`);
  for (const cookie of start['set-cookie']!) expect(cookie).toMatch(/secure; httponly/i);
  expect(await statusWith((await app.tokens()).access_token)).toBe(200);
  expect(await statusWith((await earshot.newAgent()).key, earshot.url)).toBe(200);
});

describe('client metadata documents', () => {
  function publish(fields = {}) {
    const path = `/client/${documents.size}.json`;
    const app = new OAuthApp(proxy.origin, publisher.origin + path, 'http://localhost:50123/back');
    const document = { client_id: app.id, client_name: 'Coder', redirect_uris: ['http://localhost/back'], ...fields };
    const answer = (respond) => documents.set(path, respond);
    answer((response) => response.end(JSON.stringify(document)));
    return { app, path, answer };
  }

  test('the consent page names the publisher, and tokens outlast its outage', async () => {
    const { app, path, answer } = publish({
      logo_uri: `${publisher.origin}/logo`,
      jwks_uri: `${publisher.origin}/keys`,
    });
    const visitor = await manager();
    expect((await visitor.visit(app.authorizationUrl(), {})).text).toContain(
      `<strong>${new URL(app.id).host}</strong>`,
    );
    const { refresh_token } = await app.tokens({}, MANAGER_KEY, visitor);
    answer((response) => response.writeHead(503).end());
    await earshot.restart();
    expect(await statusWith((await app.refresh(refresh_token)).body.access_token)).toBe(200);
    expect(fetched).toEqual([path]);
  });

  test('a stranger cannot have a private address fetched, even a trusted one', async () => {
    const { app } = publish();
    const withCookieOnly = Object.assign(await manager(), { proof: undefined });
    for (const visitor of [new Visitor(proxy.origin), withCookieOnly]) {
      expect((await visitor.visit(app.authorizationUrl())).text).toContain('only when a manager asks');
      expect((await visitor.visit(app.authorizationUrl(), {})).status).toBe(401);
    }
    expect((await app.refresh('any')).body.error).toBe('invalid_client');
    expect(fetched).toEqual([]);
  });

  test('nor can a manager one that is not trusted', async () => {
    const { app } = publish();
    const url = app.authorizationUrl({ client_id: app.id.replace('127.0.0.1', 'localhost') });
    expect((await (await manager()).visit(url, {})).text).toContain('public address');
    expect(fetched).toEqual([]);
  });

  test.each([
    ['names another client', { client_id: 'https://app.example/client.json' }, 'does not match'],
    ['lacks the redirect', { redirect_uris: ['https://app.example/back'] }, 'redirect_uri did not match'],
    ['needs a key pair', { token_endpoint_auth_method: 'private_key_jwt' }, 'token_endpoint_auth_method'],
    ['is too large', { padding: 'x'.repeat(70_000) }, 'too large'],
    ['has moved', (response) => response.writeHead(302, { location: '/moved' }).end(), 'HTTP 302'],
    ['is not JSON', (response) => response.end('<html>'), 'metadata document'],
  ])('one that %s is refused', async (_, fault, cause) => {
    const { app, path, answer } = publish(fault);
    if (typeof fault === 'function') answer(fault);
    const page = await (await manager()).visit(app.authorizationUrl(), {});
    expect(page).toMatchObject({ status: 400, sentTo: undefined, text: expect.stringContaining(cause) });
    expect(new Set(fetched)).toEqual(new Set([path]));
  });
});

test('a Redis outage tells an app to try again, and not to throw its tokens away', async () => {
  const app = await OAuthApp.register(proxy.origin);
  const { refresh_token } = await app.tokens();
  await redis.child.stop();
  expect(await app.refresh(refresh_token)).toMatchObject({ status: 503, body: { error: 'temporarily_unavailable' } });
  await redis.restart();
  await until(async () => (await earshot.request('GET', '/readyz')).status === 200);
  expect((await app.refresh(refresh_token)).status).toBe(200);
});

test('a token for one public URL is refused under another', async () => {
  const app = await OAuthApp.register(proxy.origin);
  const { access_token, refresh_token } = await app.tokens();
  expect(await statusWith(access_token, earshot.url)).toBe(200);
  await earshot.restart({ EARSHOT_PUBLIC_URL: undefined });
  expect(await statusWith(access_token, earshot.url)).toBe(401);
  expect((await new OAuthApp(earshot.url, app.id, app.redirectUri).refresh(refresh_token)).status).toBe(400);
});
