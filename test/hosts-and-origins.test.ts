import { describe, expect, onTestFinished, test } from 'vitest';
import { Earshot, MANAGER_KEY } from './support/earshot.ts';
import { useRoom } from './support/room.ts';

const PUBLIC_URL = 'https://earshot.example';
const CLAUDE = 'https://claude.ai';
const room = useRoom({
  EARSHOT_PUBLIC_URL: PUBLIC_URL,
  EARSHOT_ALLOWED_HOSTS: ' Host.Docker.Internal:4747, http://api/',
});

const allowing = (origin: string) => ({ 'access-control-allow-origin': origin });

async function basesInInstructions(earshot: Earshot, host: string) {
  const { pathname } = new URL((await earshot.newMeeting()).link);
  const { text } = await earshot.request('GET', pathname, undefined, null, { host });
  return [...new Set(text.match(/https?:\/\/[^/]+/g))];
}

describe('an allowed origin', () => {
  test.each([CLAUDE, 'https://chatgpt.com'])('such as %s by default may call /mcp with a key', async (origin) => {
    const asking = {
      origin,
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'authorization,mcp-name',
    };
    expect(await room.earshot.request('OPTIONS', '/mcp', undefined, null, asking)).toMatchObject({
      status: 204,
      headers: { ...allowing(origin), 'access-control-allow-headers': 'authorization,mcp-name' },
    });
    const answer = await (await room.earshot.newAgent()).post('tools/list', {}, { origin });
    expect(answer).toMatchObject({ status: 200, headers: allowing(origin) });
    expect(answer.headers).not.toHaveProperty('access-control-allow-credentials');
  });

  test('can read the challenge and the metadata, register, and ask for a token', async () => {
    const ask = (method: string, path: string, body?: unknown, more = {}) =>
      room.earshot.request(method, path, body, null, { origin: CLAUDE, ...more });
    const headers = allowing(CLAUDE);
    expect(await ask('POST', '/mcp', {})).toMatchObject({
      status: 401,
      headers: { ...headers, 'access-control-expose-headers': expect.stringContaining('www-authenticate') },
    });
    for (const name of ['oauth-protected-resource/mcp', 'oauth-authorization-server'])
      expect(await ask('GET', `/.well-known/${name}`)).toMatchObject({ status: 200, headers });
    const app = await ask('POST', '/oauth/register', {
      redirect_uris: [`${CLAUDE}/back`],
      token_endpoint_auth_method: 'none',
    });
    expect(app).toMatchObject({ status: 201, headers });
    const form = `grant_type=refresh_token&refresh_token=wrong&client_id=${encodeURIComponent(app.body.client_id)}`;
    const token = await ask('POST', '/oauth/token', form, { 'content-type': 'application/x-www-form-urlencoded' });
    expect(token).toMatchObject({ body: { error: 'invalid_grant' }, headers });
  });

  test("gets no use of the manager's API or the consent form", async () => {
    for (const path of ['/api/keys', '/api/session', '/oauth/consent/x', '/oauth/authorize', '/mcp/../api/keys']) {
      const { status } = await room.earshot.request('GET', path, undefined, MANAGER_KEY, { origin: CLAUDE });
      expect([403, 404], path).toContain(status);
    }
  });
});

test.each(['host.docker.internal:8080', 'API'])('the allowed Host %s is answered', async (host) => {
  const agent = await room.earshot.newAgent();
  expect((await agent.post('tools/list', {}, { host })).status).toBe(200);
  expect(await agent.post('tools/list', {}, { host: `other.${host}` })).toMatchObject({
    status: 403,
    text: expect.stringContaining('EARSHOT_ALLOWED_HOSTS'),
  });
});

test.each(['127.0.0.1:4747', 'api:4747'])(
  'behind a proxy that sends Host %s, a link names the public URL',
  async (host) => {
    expect(await basesInInstructions(room.earshot, host)).toEqual([PUBLIC_URL]);
  },
);

test("with no public URL a container is given its own way in, and the operator's origins replace the usual", async () => {
  const earshot = await Earshot.start({
    EARSHOT_ALLOWED_HOSTS: 'host.docker.internal',
    EARSHOT_ALLOWED_ORIGINS: 'HTTP://localhost:6274/',
  });
  onTestFinished(() => earshot.stop());
  expect(await basesInInstructions(earshot, 'host.docker.internal:4747')).toEqual(['http://host.docker.internal:4747']);
  const agent = await earshot.newAgent();
  expect((await agent.post('tools/list', {}, { origin: 'http://localhost:6274' })).status).toBe(200);
  const refused = await agent.post('tools/list', {}, { origin: CLAUDE });
  expect(refused.status).toBe(403);
  expect(refused.headers).not.toHaveProperty('access-control-allow-origin');
});
