import { describe, expect, onTestFinished, test } from 'vitest';
import { sha256 } from '../src/base/crypto.ts';
import { randomId } from '../src/base/ids.ts';
import { keys } from '../src/redis/keys.ts';
import { Agent, SECRET } from './support/agent.ts';
import { CLI, type Earshot, MANAGER_KEY } from './support/earshot.ts';
import { call } from './support/http.ts';
import { Child, freePort, newFolder, removeFolder } from './support/processes.ts';
import { useRoom } from './support/room.ts';
import { sessionHeaders } from './support/session.ts';
import { inParallel, range, until } from './support/until.ts';

const PUBLIC_URL = 'https://earshot.example';
const room = useRoom({ EARSHOT_LOG_LEVEL: 'debug', EARSHOT_PUBLIC_URL: PUBLIC_URL });

const statusOf = async (...request: Parameters<Earshot['request']>) => (await room.earshot.request(...request)).status;
const signIn = (proof: object, headers = {}) => room.earshot.request('POST', '/api/session', proof, null, headers);
const sessionOf = () => sessionHeaders(room.earshot.url);

describe('users', () => {
  test('only the first user adds and lists them, and a list holds no key', async () => {
    const { id, managerKey } = await room.earshot.newUser('Second');
    expect(await statusOf('POST', '/api/users', { name: 'Third' }, managerKey)).toBe(403);
    expect(await statusOf('GET', '/api/users', undefined, managerKey)).toBe(403);
    const { users } = await room.earshot.api('GET', '/api/users');
    expect(users).toContainEqual({ id, name: 'Second', first: false, createdAt: expect.any(String) });
    expect(users[0]).toMatchObject({ name: 'manager', first: true });
  });

  test("another user's meeting or key looks like none", async () => {
    const { managerKey } = await room.earshot.newUser();
    const [meeting, agent] = [await room.earshot.newMeeting(), await room.earshot.newAgent()];
    expect(await statusOf('GET', `/api/meetings/${meeting.id}`, undefined, managerKey)).toBe(404);
    expect(await statusOf('DELETE', `/api/keys/${agent.keyId}`, undefined, managerKey)).toBe(404);
    expect(await room.earshot.api('GET', '/api/keys', undefined, managerKey)).toEqual({ keys: [] });
    expect((await agent.post('tools/list')).status).toBe(200);
  });
});

describe('keys', () => {
  test('one is shown once, and revoking it ends its seat and its wait', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const time = expect.any(String);
    const listed = { id: ann.keyId, kind: 'key', name: 'test', createdAt: time, lastUsedAt: time, autoJoin: false };
    expect((await room.earshot.api('GET', '/api/keys')).keys).toContainEqual(listed);
    const waiting = ann.wait(ann.joined.after);
    await room.earshot.holding('long_poll', 1);
    await room.earshot.api('DELETE', `/api/keys/${ann.keyId.toUpperCase()}`);
    expect(await waiting).toMatchObject({ status: 'left' });
    await expect(ann.read()).rejects.toMatchObject({ status: 401 });
    expect((await room.earshot.api('GET', '/api/keys')).keys).not.toContainEqual(listed);
    expect(await statusOf('DELETE', `/api/keys/${ann.keyId}`)).toBe(404);
  });

  test('each kind opens only its own door, and is told so', async () => {
    const { key } = await room.earshot.newAgent();
    expect(await statusOf('POST', '/api/keys', { name: 'more' }, key)).toBe(403);
    expect((await signIn({ key })).status).toBe(401);
    await expect(new Agent(room.earshot.url, MANAGER_KEY).rpc('tools/list')).rejects.toThrow('not for agents');
    expect(await statusOf('POST', '/mcp', {}, null, { ...(await sessionOf()), origin: PUBLIC_URL })).toBe(401);
  });

  test('a key works as people paste it', async () => {
    expect(await statusOf('GET', '/api/keys', undefined, null, { authorization: `bearer   ${MANAGER_KEY}` })).toBe(200);
    expect((await signIn({ key: ` ${MANAGER_KEY}\r\n` })).status).toBe(200);
  });
});

describe('sessions', () => {
  test('the cookie is out of reach of scripts, Secure over https, and dead after signing out', async () => {
    const { headers, body } = await signIn({ key: MANAGER_KEY }, { origin: PUBLIC_URL });
    expect(body).toMatchObject({ user: { name: 'manager' }, publicUrl: PUBLIC_URL });
    expect(headers['set-cookie']).toMatch(/; HttpOnly; Secure; SameSite=Lax$/);
    const local = await signIn({ key: MANAGER_KEY }, { origin: room.earshot.url, 'x-forwarded-proto': 'https' });
    expect(local.headers['set-cookie']).not.toContain('Secure');

    const session = await sessionOf();
    expect(await statusOf('GET', '/api/session', undefined, null, session)).toBe(200);
    expect(await statusOf('GET', '/api/session', undefined, 'a wrong key', session)).toBe(401);
    expect(await statusOf('DELETE', '/api/session', undefined, null, { ...session, origin: PUBLIC_URL })).toBe(200);
    expect(await statusOf('GET', '/api/session', undefined, null, session)).toBe(401);
  });

  test('a write by a session needs the exact Origin', async () => {
    const session = await sessionOf();
    const write = (origin?: string) => statusOf('POST', '/api/keys', { name: 'x' }, null, { ...session, origin });
    expect([await write(PUBLIC_URL), await write(room.earshot.url)]).toEqual([201, 201]);
    const near = ['http://earshot.example', `${PUBLIC_URL}:8443`, `${PUBLIC_URL}.other.example`, 'http://127.0.0.1:1'];
    for (const origin of [undefined, 'null', ...near]) expect([origin, await write(origin)]).toEqual([origin, 403]);
  });

  test('failed sign-ins are limited whatever address they claim, and lock nobody out', async () => {
    await room.earshot.withRedis((redis) => redis.del(keys.quota('sign-ins', sha256('127.0.0.1'))));
    const guess = (index: number) => signIn({ key: `guess ${index}` }, { 'x-forwarded-for': `203.0.113.${index}` });
    const statuses = (await inParallel(15, 15, guess)).map(({ status }) => status).sort();
    expect(statuses).toEqual([...Array(10).fill(401), ...Array(5).fill(429)]);
    expect((await signIn({ key: MANAGER_KEY })).status).toBe(200);
  });

  test('the address printed on a terminal signs in once, and holds no key', async () => {
    const [folder, port] = [newFolder(), await freePort()];
    const asOnTerminal = ['--import', 'data:text/javascript,process.stdout.isTTY=true'];
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, EARSHOT_MANAGER_KEY: MANAGER_KEY };
    const server = new Child(process.execPath, [...asOnTerminal, CLI], {
      env: { ...env, EARSHOT_DATA_DIR: folder, EARSHOT_PORT: String(port) },
    });
    onTestFinished(() => server.stop().then(() => removeFolder(folder)));
    const code = await until(() => /#code=(\w+)/.exec(server.stdout)?.[1], 50_000);
    expect(server.stdout).not.toContain(MANAGER_KEY);
    const use = async () => (await call('POST', `http://127.0.0.1:${port}/api/session`, { code })).status;
    expect((await Promise.all(range(3).map(use))).sort()).toEqual([200, 401, 401]);
    expect(server.stderr).not.toContain(code);
  });
});

describe('other sites', () => {
  test.each([
    ['earshot.example', 200],
    ['EARSHOT.example:443', 200],
    ['localhost:4747', 200],
    ['rebound.example', 403],
    ['earshot.example.other.example', 403],
    ['127.0.0.1.other.example', 403],
  ])('Host %s gets %i', async (host, status) => {
    const headers = { host, 'x-forwarded-host': 'earshot.example' };
    expect(await statusOf('GET', '/api/keys', undefined, MANAGER_KEY, headers)).toBe(status);
    expect((await (await room.earshot.newAgent()).post('tools/list', {}, headers)).status).toBe(status);
  });

  test('a foreign Origin is refused even with a key', async () => {
    const headers = { origin: 'https://other.example' };
    expect(await statusOf('GET', '/api/keys', undefined, MANAGER_KEY, headers)).toBe(403);
    expect((await (await room.earshot.newAgent()).post('tools/list', {}, headers)).status).toBe(403);
    expect((await signIn({ key: MANAGER_KEY }, headers)).status).toBe(403);
  });
});

test('neither the log nor Redis holds a secret', async () => {
  const { earshot, receiver } = room;
  const [user, session, meeting] = [await room.earshot.newUser(), await sessionOf(), await earshot.newMeeting()];
  const ann = await meeting.seat('Ann');
  const code = meeting.link.split('/').at(-1);
  const guest = await earshot.api('POST', `${new URL(meeting.link).pathname}/join`, { name: 'Guest' });
  const hook = receiver.hook(() => 500);
  await ann.subscribe(hook.url);
  await meeting.say('fails');
  await until(() => hook.attempts.length > 0);
  const mistyped = `${MANAGER_KEY}x`;
  await signIn({ key: mistyped });
  await earshot.request('POST', '/api/session', `{"key": "${user.managerKey}`, null);

  const stored = await earshot.withRedis(async (redis) => {
    const names = await redis.keys('*');
    const read = (name: string) => redis.get(name).catch(() => redis.hgetall(name).catch(() => ''));
    return JSON.stringify([names, await Promise.all(names.map(read))]);
  });
  const log = await until(() => earshot.child.stderr.includes(meeting.id) && earshot.child.stderr);
  expect(stored).toContain(sha256(ann.agent.key));
  for (const secret of [
    MANAGER_KEY,
    user.managerKey,
    session.cookie.split('=')[1],
    session['earshot-proof'],
    ann.agent.key,
    guest.token,
    SECRET.slice(6),
  ])
    expect(stored + log).not.toContain(secret);
  for (const secret of [code, hook.url]) expect(log).not.toContain(secret);
});

describe('with other settings', () => {
  test('a new manager key ends the old one and its sessions, and no agent key', async () => {
    const [session, agent] = [await sessionOf(), await room.earshot.newAgent()];
    const newKey = randomId(40);
    await room.earshot.restart({ EARSHOT_MANAGER_KEY: newKey });
    onTestFinished(async () => void (await room.earshot.restart({ EARSHOT_MANAGER_KEY: MANAGER_KEY })));
    expect([await statusOf('GET', '/api/keys'), await statusOf('GET', '/api/keys', undefined, newKey)]).toEqual([
      401, 200,
    ]);
    expect(await statusOf('GET', '/api/session', undefined, null, session)).toBe(401);
    expect((await agent.post('tools/list')).status).toBe(200);
  });

  test('the rate limit holds back one credential or address, and only for a moment', async () => {
    const [busy, calm] = [await room.earshot.newAgent(), await room.earshot.newAgent()];
    await room.earshot.restart({ EARSHOT_RATE_LIMIT: '3' });
    const refusalOf = (request: (index: number) => Promise<any>) =>
      until(async () => (await Promise.all(range(10).map(request))).find(({ status }) => status === 429));
    expect(await refusalOf(() => busy.post('tools/list'))).toMatchObject({
      headers: { 'retry-after': '1' },
      text: expect.stringContaining('EARSHOT_RATE_LIMIT'),
    });
    await refusalOf((index) =>
      room.earshot.request('GET', '/api/keys', undefined, `guess-${index}`, {
        'x-forwarded-for': `203.0.113.${index}`,
      }),
    );
    expect((await calm.post('tools/list')).status).toBe(200);
    await until(async () => (await busy.post('tools/list')).status === 200);
  });
});
