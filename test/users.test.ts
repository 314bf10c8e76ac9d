import { describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { Agent } from './support/agent.ts';
import { MANAGER_KEY, runCli } from './support/earshot.ts';
import { OAuthApp } from './support/oauth.ts';
import { useRoom } from './support/room.ts';
import { sessionHeaders } from './support/session.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom();

const statusOf = async (token: string, method: string, path: string, body?: unknown) =>
  (await room.earshot.request(method, path, body, token)).status;
const addUser = (name: string) => statusOf(MANAGER_KEY, 'POST', '/api/users', { name });

async function earshot(...args: string[]) {
  const child = runCli(args, { EARSHOT_URL: room.earshot.url, EARSHOT_MANAGER_KEY: MANAGER_KEY });
  await until(() => !child.running && (child.stdout || child.stderr));
  return child.stdout + child.stderr;
}

/** A user with a meeting, and an agent that sits in the first user's. */
async function busyUser() {
  const user = await room.earshot.newUser();
  const own = await room.earshot.api('POST', '/api/meetings', { title: 'Theirs' }, user.managerKey);
  const [agent, visited] = [await room.earshot.newAgent({}, user.managerKey), await room.earshot.newMeeting()];
  await agent.join(visited.link, 'Visitor');
  const isCleared = async () =>
    (await visited.api('GET')).seats[0].status === 'left' &&
    (await room.earshot.request('GET', new URL(own.link).pathname)).status === 404;
  return { ...user, own, agent, isCleared };
}

test('a name belongs to one user, however it is typed and also in a race', async () => {
  expect((await Promise.all(range(5).map(() => addUser('Zoë')))).sort()).toEqual([201, 409, 409, 409, 409]);
  for (const name of [' ZOË ', 'Zoe\u0308', 'Ｚｏë', 'Manager'])
    expect([name, await addUser(name)]).toEqual([name, 409]);
  expect(await addUser('Zoe')).toBe(201);
});

describe('removing a user', () => {
  test('ends their keys, apps, sessions, held requests, seats and meetings', async () => {
    const { id, managerKey, own, agent, isCleared } = await busyUser();
    const app = await OAuthApp.register(room.earshot.url);
    const [tokens, code] = [await app.tokens({}, managerKey), await app.code({}, managerKey)];
    const session = await sessionHeaders(room.earshot.url, managerKey);
    const guest = await (await room.earshot.newAgent()).join(own.link, 'Guest');
    const { after } = await room.earshot.api('GET', `/api/meetings/${own.id}/messages`, undefined, managerKey);
    const held = statusOf(managerKey, 'GET', `/api/meetings/${own.id}/messages?after=${after}&timeoutSeconds=45`);
    await room.earshot.holding('page', 1);

    await room.earshot.api('DELETE', `/api/users/${id}`);
    expect(await isCleared()).toBe(true);
    expect([await held, await statusOf(managerKey, 'GET', '/api/keys')]).toEqual([401, 401]);
    expect((await room.earshot.request('GET', '/api/keys', undefined, null, session)).status).toBe(401);
    for (const caller of [agent, new Agent(room.earshot.url, tokens.access_token)])
      expect((await caller.post('tools/list')).status).toBe(401);
    expect([(await app.refresh(tokens.refresh_token)).status, (await app.redeem(code)).status]).toEqual([400, 400]);
    expect((await guest.agent.tool('meeting_list')).seats).toEqual([]);
    expect(await statusOf(MANAGER_KEY, 'DELETE', `/api/users/${id}`)).toBe(404);
  });

  test('takes the first user, who stays', async () => {
    const { id, managerKey } = await room.earshot.newUser();
    expect(await statusOf(managerKey, 'DELETE', `/api/users/${id}`)).toBe(403);
    expect(await statusOf(MANAGER_KEY, 'DELETE', '/api/users/user_first')).toBe(403);
  });

  test('is finished after a crash that follows its first step', async () => {
    const { id, agent, isCleared } = await busyUser();
    const anHourAgo = Date.now() - 3_600_000;
    await room.earshot.withRedis((redis) =>
      redis.multi().hdel(keys.users, id).hset(keys.removingUsers, id, anHourAgo).exec(),
    );
    await room.earshot.restart();
    expect((await agent.post('tools/list')).status).toBe(401);
    await until(isCleared);
    await until(() => room.earshot.withRedis(async (redis) => !(await redis.hexists(keys.removingUsers, id))));
    expect(await room.earshot.withRedis((redis) => redis.keys(`*${id}*`))).toEqual([]);
  });

  test('with more than one step clears is finished by the sweep', async () => {
    const { id, managerKey } = await room.earshot.newUser();
    const make = () => room.earshot.api('POST', '/api/meetings', { title: 'Many' }, managerKey);
    const [oldest] = [await make(), await inParallel(210, 16, make)];
    await room.earshot.api('DELETE', `/api/users/${id}`);
    await until(async () => (await room.earshot.request('GET', new URL(oldest.link).pathname)).status === 404);
  });

  test('works on the command line, which asks first, and frees the name', async () => {
    const { managerKey } = await room.earshot.newUser('Dana');
    expect(await earshot('user', 'remove', 'dana')).toContain('Pass --yes');
    expect(await earshot('user', 'whoami', '--key', managerKey)).toMatch(/^Dana \(user_/);
    expect(await earshot('user', 'remove', 'dana', '--yes')).toMatch(/^Removed user_\w+ \(Dana\)/);
    expect(await addUser('Dana')).toBe(201);
  });
});

test("a credential's last use is recorded, without a write for each request", async () => {
  const [agent, other] = [await room.earshot.newAgent(), await room.earshot.newAgent()];
  const lastUse = async () =>
    (await room.earshot.api('GET', '/api/keys')).keys.find(({ id }) => id === agent.keyId).lastUsedAt;
  expect(await lastUse()).toBeNull();
  const before = Date.now();
  await agent.post('tools/list');
  const recorded = await lastUse();
  expect(Date.parse(recorded)).toBeGreaterThanOrEqual(before);
  // This empties the cache of tokens.
  await room.earshot.api('DELETE', `/api/keys/${other.keyId}`);
  for (const _ of range(5)) await agent.post('tools/list');
  expect(await lastUse()).toBe(recorded);
  expect(await earshot('key', 'list')).toMatch(new RegExp(`LAST USED.*${agent.keyId}[^\\n]*${recorded}`, 's'));
});
