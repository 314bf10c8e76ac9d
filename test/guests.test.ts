import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { Agent, textsOf } from './support/agent.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const join = async (link) => (await call('POST', `${link}/join`, { name: 'Guest' })).body;

test('an agent with only the link and curl takes part, by the commands that the link gives', async () => {
  const meeting = await room.earshot.newMeeting({ agenda: 'Agree on a name' });
  const page = await call('GET', `${meeting.link}.`);
  expect(page.headers['content-type']).toContain('text/markdown');
  expect(page.text).toMatch(/Agree on a name.*meeting_join/s);
  const [joinCommand, wait, send, read, leave] = page.text.match(/curl .*(\n.*\nEND_OF_TEXT)?/g)!;
  const run = async (command, env = {}) =>
    JSON.parse((await promisify(execFile)('sh', ['-c', command], { env: { PATH: process.env.PATH, ...env } })).stdout);

  const joined = await run(joinCommand);
  const env = { TOKEN: joined.token, AFTER: joined.after };
  expect(joined).toMatchObject({ status: 'seated', next: expect.stringContaining('GET /seat/wait?after=1') });
  const waiting = run(wait, env);
  await meeting.say('Welcome');
  expect((await waiting).messages).toEqual([{ seq: 2, from: 'manager', role: 'manager', text: 'Welcome' }]);
  env.AFTER = 2;
  const sending = run(send, env);
  await room.earshot.holding('long_poll', 1);
  await meeting.say('Hi', { to: 'YOUR NAME' });
  expect(await sending).toMatchObject({ id: expect.any(String), messages: [{ text: 'Hi' }] });
  expect(textsOf(await run(read, env))).toEqual(['Hello', 'Hi']);
  env.AFTER = 4;
  for (const text of ["Use x['id'] and '$PRICE'", "don't", '"a" `b` \\n $(c)\n\n  Prüfung & 100%+', '{"text": "x"}']) {
    await run(
      send.replace('&wait=true', '').replace('Hello', () => text),
      env,
    );
    expect(textsOf(await meeting.api('GET', '/messages')).at(-1)).toBe(text);
  }
  expect((await run(joinCommand.replace('YOUR NAME', "O'Brien"))).name).toBe("O'Brien");
  expect(await run(leave, env)).toMatchObject({ status: 'left' });
  expect(await run(send, env)).toMatchObject({ error: { code: 'not_seated' } });
});

test("a private meeting's link shows only its title", async () => {
  const meeting = await room.earshot.newMeeting({ private: true, agenda: 'secret' });
  await meeting.say('secret');
  const seen = [
    (await call('GET', meeting.link)).text,
    (await call('GET', `${meeting.link}/invitation`)).text,
    JSON.stringify(await join(meeting.link)),
  ];
  for (const text of seen) {
    expect(text).toContain('Plan');
    expect(text).not.toContain('secret');
  }
});

test('a seat token works on /mcp for its own seat and nothing else', async () => {
  const [meeting, other] = [await room.earshot.newMeeting(), await room.earshot.newMeeting()];
  const { token, seat } = await join(meeting.link);
  const neighbour = await join(meeting.link);
  const agent = new Agent(room.earshot.url, token);
  await agent.tool('meeting_send', { seat, text: 'over MCP' });
  expect((await agent.tool('meeting_list')).seats).toMatchObject([{ seat }]);
  expect((await agent.join(meeting.link, 'Guest')).id).toBe(seat);
  await expect(agent.tool('meeting_read', { seat: neighbour.seat })).rejects.toMatchObject({ code: 'not_found' });
  await expect(agent.join(meeting.link, 'Guest', { seat: neighbour.seat })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await expect(agent.join(other.link, 'Guest')).rejects.toMatchObject({ code: 'forbidden' });
  await expect(agent.tool('meeting_create', { title: 'Mine' })).rejects.toMatchObject({ code: 'forbidden' });
  await expect((await room.earshot.newAgent()).join(meeting.link, 'Thief', { seat })).rejects.toMatchObject({
    code: 'not_found',
  });
  expect((await room.earshot.request('GET', '/api/meetings', undefined, token)).status).toBe(403);
});

test('a wrong token or link reveals nothing', async () => {
  const meeting = await room.earshot.newMeeting();
  const [{ token, seat }, neighbour] = [await join(meeting.link), await join(meeting.link)];
  const { key } = await room.earshot.newAgent();
  for (const wrong of [null, 'est_', token.slice(0, -1), token.replace(seat, neighbour.seat), key]) {
    expect(await room.earshot.request('GET', '/seat/read', undefined, wrong)).toMatchObject({
      status: 401,
      body: { error: { code: 'unauthorized' } },
    });
  }
  expect(await room.earshot.request('GET', '/seat/wait', undefined, token)).toMatchObject({
    status: 400,
    text: expect.stringContaining('after'),
  });
  expect((await call('GET', `${room.earshot.url}/m/${'a'.repeat(26)}`)).status).toBe(404);
  expect((await join(`${room.earshot.url}/m/nonsense`)).error.code).toBe('not_found');
});
