import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sha256 } from '../src/base/crypto.ts';
import { keys } from '../src/redis/keys.ts';
import { Agent, CHATGPT, Seat, textsOf } from './support/agent.ts';
import { launchBrowser } from './support/browser.ts';
import { Earshot, MANAGER_KEY } from './support/earshot.ts';
import { OAuthApp, serveTls, startProxy } from './support/oauth.ts';
import { Receiver, verifies } from './support/receiver.ts';
import { until } from './support/until.ts';

let [earshot, receiver, proxy, chat, browser] = [] as any[];

/** ChatGPT's side: its metadata document, in the reported shape, and a redirect that leads on to another origin. */
function serveChat({ url }, response) {
  if (url === '/oauth/client.json') {
    const document = {
      client_id: chat.origin + url,
      client_name: 'ChatGPT',
      redirect_uris: [`${chat.origin}/back`],
      token_endpoint_auth_method: 'private_key_jwt',
      token_endpoint_auth_methods_supported: ['none', 'private_key_jwt'],
      token_endpoint_auth_signing_alg: 'RS256',
      jwks_uri: `${chat.origin}/oauth/jwks.json`,
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    };
    response.end(JSON.stringify(document));
  } else if (url.startsWith('/back')) {
    const location = chat.origin.replace('127.0.0.1', 'localhost') + url.replace('back', 'connected');
    response.writeHead(302, { location }).end();
  } else response.end('Connected');
}

beforeAll(async () => {
  [receiver, proxy, chat, browser] = await Promise.all([
    Receiver.start(),
    startProxy(() => earshot.url),
    serveTls(serveChat),
    launchBrowser(),
  ]);
  earshot = await Earshot.start({
    EARSHOT_PUBLIC_URL: proxy.origin,
    EARSHOT_TRUSTED_CALLBACK_ORIGINS: `${receiver.origin},${chat.origin}`,
  });
}, 300_000);

afterAll(async () => {
  proxy.stop();
  chat.stop();
  await Promise.all([browser.close(), receiver.stop(), earshot.stop()]);
  expect(earshot.child.stderr).not.toContain('"level":"error"');
});

async function newPage(options = {}) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const violations: string[] = [];
  page.on('console', (line) => line.text().includes('Content Security Policy') && violations.push(line.text()));
  return { page, violations };
}

async function press(page, button: string) {
  await page.getByRole('button', { name: button }).click();
  await page.waitForURL('**/connected?*');
  return new URL(page.url()).searchParams;
}

/** The official client with its own OAuth flow, which keeps what it learns in `saved`. */
function sdkClient(more = {}) {
  const saved: any = {};
  const keep = (name: string) => (value) => {
    saved[name] = value;
  };
  const authProvider = {
    redirectUrl: `${chat.origin}/back`,
    clientMetadata: {
      client_name: 'ChatGPT',
      redirect_uris: [`${chat.origin}/back`],
      grant_types: ['authorization_code', 'refresh_token'],
    },
    skipOfflineAccessConsentPrompt: true,
    state: () => 'the state',
    clientInformation: () => saved.client,
    saveClientInformation: keep('client'),
    tokens: () => saved.tokens,
    saveTokens: keep('tokens'),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: keep('verifier'),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: keep('discovery'),
    redirectToAuthorization: keep('authorizationUrl'),
    invalidateCredentials: () => keep('tokens')(undefined),
    ...more,
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(`${proxy.origin}/mcp`), { authProvider });
  const client = new Client({ name: 'openai-mcp', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
  onTestFinished(() => client.close());
  return {
    saved,
    tool: async (name: string, args = {}) =>
      (await client.callTool({ name, arguments: args })).structuredContent as any,
    async connect(consent: (url: URL) => Promise<URLSearchParams>) {
      const first = transport();
      await expect(client.connect(first)).rejects.toThrow(UnauthorizedError);
      await first.finishAuth(await consent(saved.authorizationUrl));
      await client.connect(transport());
    },
  };
}

test('ChatGPT signs in through a TLS proxy, is woken across a refresh and a restart, and is cut off by revoking', async () => {
  const { page, violations } = await newPage();
  await page.goto(`${proxy.origin}/connect`);
  await page.getByLabel('Manager key').fill(MANAGER_KEY);
  await page.keyboard.press('Enter');
  await page.getByRole('region', { name: 'Apps' }).waitFor();
  const { saved, tool, connect } = sdkClient({ clientMetadataUrl: `${chat.origin}/oauth/client.json` });
  await connect(async (url) => {
    expect(url.searchParams.get('scope')).toContain('offline_access');
    expect(url.searchParams.has('prompt')).toBe(false);
    // From another site, as the cookie has to come along from there.
    await page.goto(chat.origin);
    await page.evaluate(`location.href = ${JSON.stringify(url)}`);
    await page.getByText('Signed in as manager').waitFor();
    // The stand-in's document is at a local address, which takes a manager's word.
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.getByRole('button', { name: 'Allow' }).waitFor();
    await page.getByText('Signed in as manager').waitFor();
    expect(await page.innerText('h1')).toContain('ChatGPT');
    expect(await page.innerText('dl')).toContain(`${chat.origin}/back`);
    const answer = await press(page, 'Allow');
    expect(Object.fromEntries(answer)).toEqual({ code: expect.any(String), state: 'the state', iss: proxy.origin });
    return answer;
  });
  expect(violations).toEqual([]);

  const meeting = await earshot.newMeeting();
  const local = await meeting.seat('Local');
  const joined = await tool('meeting_join', { link: meeting.link, name: 'ChatGPT' });
  const draftSeat = () => new Seat(new Agent(proxy.origin, saved.tokens.access_token, CHATGPT), joined);
  const hook = receiver.hook();
  const subscribe = () => draftSeat().subscribe(hook.url, { name: 'meeting.unread' });
  const subscription = await subscribe();
  const wakes = async (text: string) => {
    const rung = hook.taken.length;
    await local.send(text);
    const ring = (await hook.takes(rung + 1)).at(-1);
    expect(verifies(ring)).toBe(true);
    expect(ring.body).toMatchObject({ eventId: ring.headers['webhook-id'], data: { seat: joined.seat, unread: 1 } });
    expect(textsOf(await tool('meeting_read', { seat: joined.seat }))).toContain(text);
  };
  await wakes('first');

  // The access token runs out while Earshot is down. The ring needs none, and the read refreshes it.
  const old = saved.tokens;
  await earshot.withRedis((redis) => redis.pexpire(keys.token(sha256(old.access_token)), 1));
  await earshot.restart();
  await wakes('after a restart');
  expect(saved.tokens.access_token).not.toBe(old.access_token);
  expect(saved.tokens.refresh_token).not.toBe(old.refresh_token);
  expect((await subscribe()).id).toBe(subscription.id);

  const { grants } = await earshot.api('GET', '/api/grants');
  expect(grants).toMatchObject([{ kind: 'grant', name: 'ChatGPT' }]);
  await page.goto(`${proxy.origin}/connect`);
  await page.getByRole('button', { name: 'Revoke ChatGPT' }).click();
  const waiting = draftSeat()
    .wait((await draftSeat().read()).after)
    .catch((error) => error);
  await earshot.holding('long_poll', 1);
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  expect(await waiting).toMatchObject({ messages: [], next: expect.stringContaining('do not wait again') });
  await expect(draftSeat().read()).rejects.toMatchObject({ status: 401 });
  await expect(tool('meeting_list')).rejects.toThrow(UnauthorizedError);
  expect(await earshot.api('GET', '/api/grants')).toEqual({ grants: [] });
  await local.send('too late');
  await until(async () => (await meeting.api('GET', '/subscriptions')).subscriptions.length === 0);
  expect(hook.attempts).toHaveLength(2);
}, 120_000);

test('a client that registers is allowed with the manager key, after a wrong one', async () => {
  const { page, violations } = await newPage();
  const { tool, connect } = sdkClient();
  await connect(async (url) => {
    await page.goto(url.href);
    expect(await page.innerText('dl')).toContain('Unverified');
    await page.getByLabel('Manager key').fill('not the key');
    await page.keyboard.press('Enter');
    expect(await page.getByRole('alert').innerText()).toContain('not a manager key');
    await page.getByLabel('Manager key').fill(` ${MANAGER_KEY} `);
    return press(page, 'Allow');
  });
  const { id } = await tool('meeting_create', { title: 'From the app' });
  expect(await earshot.api('GET', `/api/meetings/${id}`)).toMatchObject({ title: 'From the app' });
  expect(violations).toEqual([]);
});

test("an app's text stays text, fits a phone, and can be denied with no key", async () => {
  const name = `<img src=x onerror=alert(1)>"'</bdi><b>${'W'.repeat(24)}`;
  const redirect = `${chat.origin}/back?x="><i>${'y'.repeat(500)}`;
  const app = await OAuthApp.register(proxy.origin, redirect, { client_name: `\u202e${name}\n` });
  const { page } = await newPage({ viewport: { width: 320, height: 640 } });
  await page.goto(app.authorizationUrl());
  expect(await page.innerText('h1')).toContain(`“${name}”`);
  expect(await page.locator('img, b, i').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  const answer = await press(page, 'Deny');
  expect(Object.fromEntries(answer)).toMatchObject({ error: 'access_denied', state: 'the state', iss: proxy.origin });
  expect(answer.has('code')).toBe(false);
});
