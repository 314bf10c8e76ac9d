import { Readable } from 'node:stream';
import { request } from 'undici';
import { expect, test } from 'vitest';
import { Agent, Seat } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RATE_LIMIT: '200' });

const LONG = JSON.stringify({ text: 'x'.repeat(1_000_000) });
const MANY_VALUES = `{"text":[${'0,'.repeat(45_000)}0]}`;

async function newGuests(count: number) {
  const joinPath = `${new URL((await room.earshot.newMeeting()).link).pathname}/join`;
  return Promise.all(range(count).map(() => room.earshot.api('POST', joinPath, { name: 'Guest' })));
}

async function post(path: string, token: string, body: string | Readable) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await request(room.earshot.url + path, { method: 'POST', headers, body });
  return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
}

test.each([
  ['long bodies', '/seat/send', () => LONG],
  ['long bodies of no stated length', '/seat/send', () => Readable.from([LONG])],
  ['short bodies of many values', '/mcp', () => MANY_VALUES],
])("a meeting's guests share one allowance for %s, which holds back nothing else", async (_, path, body) => {
  const [[quiet, ...heavy], [stranger]] = [await newGuests(13), await newGuests(1)];
  const answers = await Promise.all(heavy.map(({ token }) => post(path, token, body())));
  const refused = answers.filter(({ status }) => status === 429);
  expect(refused.length).toBeGreaterThan(0);
  expect(refused.length).toBeLessThan(heavy.length);
  expect(refused[0]).toMatchObject({
    text: expect.stringContaining('2 MiB a second'),
    headers: { 'retry-after': expect.stringMatching(/^[1-9]$/) },
  });

  await new Seat(new Agent(room.earshot.url, quiet.token), quiet).send('An ordinary message.');
  expect((await post(path, stranger.token, body())).status).not.toBe(429);
  await until(async () => (await post(path, quiet.token, body())).status !== 429);
});

test('a credential and a manager have one each', async () => {
  const { key } = await room.earshot.newAgent();
  const { managerKey } = await room.earshot.newUser();
  for (const [path, token] of [
    ['/mcp', key],
    ['/api/meetings', managerKey],
  ]) {
    const answers = await Promise.all(range(12).map(() => post(path, token, MANY_VALUES)));
    expect(answers.map(({ status }) => status)).toContain(429);
  }
});
