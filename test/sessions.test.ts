import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Earshot, MANAGER_KEY } from './support/earshot.ts';
import { OAuthApp, Visitor } from './support/oauth.ts';
import { shows, usePages } from './support/page.ts';
import { TestRedis } from './support/redis.ts';
import { useRoom } from './support/room.ts';
import { sessionHeaders } from './support/session.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom();
const open = usePages(room);

const get = (path: string, headers: object, at = room.earshot) => at.request('GET', path, undefined, null, headers);

/** An app's server on another port, which keeps the headers that a browser sends it. */
async function localApp() {
  const received: any[] = [];
  const server = createServer(({ headers }, response) => {
    received.push(headers);
    response.end('Connected');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const app = await OAuthApp.register(room.earshot.url, `http://127.0.0.1:${(server.address() as any).port}/back`);
  return { app, received };
}

test('nothing that a browser sends to another port opens anything', async () => {
  const { url } = room.earshot;
  const [{ app, received }, meeting] = [await localApp(), await room.earshot.newMeeting()];
  const page = await (await open('/')).context().newPage();
  await page.goto(app.authorizationUrl());
  await shows(page.locator('form'), 'Signed in as manager');
  await page.getByRole('button', { name: 'Allow' }).click();
  const { host: _, ...sent } = await until(() => received[0]);
  expect(sent.cookie).toContain('earshot_session=');

  const stolen = { ...sent, origin: url };
  for (const path of ['/api/keys', '/api/session', `/api/meetings/${meeting.id}/export`])
    expect([path, (await get(path, stolen)).status]).toEqual([path, 401]);
  expect((await room.earshot.request('DELETE', '/api/session', undefined, null, stolen)).status).toBe(401);
  expect((await get(`${new URL(meeting.link).pathname}/invitation`, stolen)).body).not.toHaveProperty('id');

  const thief = new Visitor(url);
  thief.cookies.set('earshot_session', /earshot_session=\w+/.exec(sent.cookie)![0]);
  const consent = await thief.visit(app.authorizationUrl());
  expect((await thief.visit(consent.url, { answer: 'allow' })).status).toBe(401);
});

test("a proof works only with its own session's cookie", async () => {
  const [mine, other] = [await sessionHeaders(room.earshot.url), await sessionHeaders(room.earshot.url)];
  const statuses = [mine, { ...mine, cookie: other.cookie }, { ...mine, cookie: '' }].map(
    async (headers) => (await get('/api/keys', headers)).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 401, 401]);
});

describe('a held request', () => {
  test('ends with its session, in any process, and with no other session', async () => {
    const redis = await TestRedis.start();
    const start = () => Earshot.start({ EARSHOT_REDIS_URL: redis.url });
    const [earshot, second] = [await start(), await start()];
    onTestFinished(() => Promise.all([earshot.stop(), second.stop()]).then(() => redis.stop()));
    const meeting = await earshot.newMeeting();
    const [leaving, staying] = [await sessionHeaders(earshot.url), await sessionHeaders(earshot.url)];
    const hold = (session) => get(`/api/meetings/${meeting.id}/messages?timeoutSeconds=45`, session, second);
    const [ended, kept] = [hold(leaving), hold(staying)];
    await second.holding('page', 2);
    await earshot.request('DELETE', '/api/session', undefined, null, { ...leaving, origin: earshot.url });
    await second.holding('page', 1);
    expect((await ended).status).toBe(401);
    await meeting.say('After signing out');
    expect((await kept).body.messages).toMatchObject([{ text: 'After signing out' }]);
  });

  test('ends when its browser signs in again', async () => {
    const [meeting, session] = [await room.earshot.newMeeting(), await sessionHeaders(room.earshot.url)];
    const held = get(`/api/meetings/${meeting.id}/messages?timeoutSeconds=45`, session);
    await room.earshot.holding('page', 1);
    await room.earshot.request('POST', '/api/session', { key: MANAGER_KEY }, null, session);
    expect((await held).status).toBe(401);
  });
});

describe('signing out', () => {
  const signOut = (session) =>
    room.earshot.request('DELETE', '/api/session', undefined, null, { ...session, origin: room.earshot.url });

  test('cuts off a download', async () => {
    const [meeting, headers] = [await room.earshot.newMeeting(), await sessionHeaders(room.earshot.url)];
    // More than the sockets' buffers hold, so the export has to wait for its reader.
    await inParallel(600, 16, () => meeting.say('x'.repeat(32_000)));
    const download = request(`${room.earshot.url}/api/meetings/${meeting.id}/export`, { headers }).end();
    const [response] = await once(download, 'response');
    await signOut(headers);
    await expect(text(response).then(({ length }) => length)).rejects.toThrow('aborted');
  });

  test('refuses a write whose body was still on its way', async () => {
    const session = await sessionHeaders(room.earshot.url);
    const headers = { ...session, origin: room.earshot.url };
    const write = request(`${room.earshot.url}/api/keys`, { method: 'POST', headers });
    const answered = once(write, 'response');
    await new Promise((resolve) => write.write('{"name":', resolve));
    expect((await get('/api/session', session)).status).toBe(200);
    await signOut(session);
    write.end('"late"}');
    expect((await answered)[0].resume().statusCode).toBe(401);
  });
});
