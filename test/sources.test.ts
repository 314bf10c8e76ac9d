import { describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { run } from './support/command.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { inParallel } from './support/until.ts';

const room = useRoom();

async function newSource(fields = {}, meetingFields = {}) {
  const meeting = await room.earshot.newMeeting(meetingFields);
  const source = await meeting.api('POST', '/sources', { name: 'CI', ...fields });
  return {
    meeting,
    source,
    post: (body, headers = {}) => call('POST', source.url, body, headers),
    messages: async () => (await meeting.api('GET', '/messages')).messages,
  };
}

const storedBytes = (id: string) =>
  room.earshot.withRedis(async (redis) => JSON.parse((await redis.hget(keys.inMeeting(id, 'record'), 'state'))!).bytes);

describe('a source', () => {
  test('takes text however it is labelled, and quotes other JSON', async () => {
    const { post, messages } = await newSource();
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    await post({ text: 'json', channel: 'ignored' });
    await post('{"text": "as it is"}\n', { 'content-type': 'text/plain' });
    await post('{"text":"fetch"}', { 'content-type': 'text/plain;charset=UTF-8' });
    await post('100% of a+b', form);
    await post('{"text":"curl"}', form);
    await post(`payload=${encodeURIComponent('{"text":"slack"}')}`, form);
    await post({ build: 7, log: '```\n'.repeat(10_000) });
    const stored = await messages();
    expect(stored[0]).toMatchObject({ role: 'integration', from: 'CI', to: [] });
    const texts = stored.map(({ text }) => text);
    expect(texts.slice(0, -1)).toEqual(['json', '{"text": "as it is"}', 'fetch', '100% of a+b', 'curl', 'slack']);
    expect(texts.at(-1)).toMatch(/^```json\n\{"build":7,.{3900,4000}\n```\n\n\(46,0\d\d more characters were cut\.\)$/);
  });

  test('addresses whom it was told to, also one who joins later, and never whom its text mentions', async () => {
    const { meeting, source, post, messages } = await newSource({ to: ['gone', ' ANN '] });
    expect(source.unknownNames).toEqual(['gone', 'ANN']);
    const [ann, bob] = [await meeting.seat('Ann'), await meeting.seat('Bob')];
    await post({ text: '@Bob @all @manager look', to: ['Bob'] });
    expect(await messages()).toMatchObject([{ to: ['Ann'] }]);
    const heard = async (seat) => (await seat.wait(2, { only: 'mentions', timeoutSeconds: 0 })).messages;
    expect(await heard(ann)).toMatchObject([{ role: 'integration', from: 'CI' }]);
    expect(await heard(bob)).toEqual([]);
  });

  test('spends no budget, is stored during a pause, and is refused once the meeting is closed', async () => {
    const { meeting, post } = await newSource({}, { budget: 1 });
    await post({ text: 'one' });
    expect(await meeting.api('GET')).toMatchObject({ status: 'open', budgetUsed: 0 });
    await (await meeting.seat('Ann')).send('the last');
    expect((await post({ text: 'two' })).status).toBe(200);
    expect(await meeting.api('GET')).toMatchObject({ status: 'paused', pausedBy: 'budget', budgetUsed: 1 });
    await meeting.api('POST', '/close');
    expect(await post({ text: 'three' })).toMatchObject({ status: 409, body: { error: { code: 'meeting_closed' } } });
  });

  test.each(['webhook-id', 'idempotency-key'])('drops repeats by %s, also two at once', async (header) => {
    const { meeting, post, messages } = await newSource();
    const answers = await inParallel(4, 4, () => post({ text: 'once' }, { [header]: 'a' }));
    expect(new Set(answers.map(({ body }) => body.id)).size).toBe(1);
    const other = await meeting.api('POST', '/sources', { name: 'Other' });
    await call('POST', other.url, { text: "another source's" }, { [header]: 'a' });
    expect(await messages()).toHaveLength(2);
  });

  test('may send 60 a minute, and more in the next', async () => {
    const { meeting, source, post } = await newSource();
    const answers = await inParallel(70, 10, () => post({ text: 'x' }));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(60);
    expect(await post({ text: 'x' })).toMatchObject({ status: 429, headers: { 'retry-after': '60' } });
    await room.earshot.editStored(keys.inMeeting(meeting.id, 'sources'), source.id, (stored) => {
      stored.minuteStartedAt -= 60_000;
    });
    expect((await post({ text: 'x' })).status).toBe(200);
  });

  test('stores nothing for a wrong address, or a body that is empty, broken or too large', async () => {
    const { meeting, source, post, messages } = await newSource();
    const before = await storedBytes(meeting.id);
    const answers = [
      await call('POST', `${source.url.slice(0, -32)}${source.secret}`, { text: 'x' }),
      await call('POST', `${room.earshot.url}/hooks/nonsense/nonsense`, { text: 'x' }),
      await post({ text: ' ' }),
      await post(undefined),
      await post('{"text": '),
      await post({ text: 'x'.repeat(40_000) }),
      await post({ padding: 'x'.repeat(1_100_000) }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 400, 400, 400, 413, 413]);
    expect([await messages(), await storedBytes(meeting.id)]).toEqual([[], before]);
  });

  test("is its manager's alone to list and delete, and gives back the room that it took", async () => {
    const { meeting, source, post } = await newSource();
    const { managerKey } = await room.earshot.newUser();
    const path = `/api/meetings/${meeting.id}/sources`;
    for (const [method, rest, body] of [
      ['GET', ''],
      ['POST', '', { name: 'x' }],
      ['DELETE', `/${source.id}`],
    ] as const)
      expect((await room.earshot.request(method, path + rest, body, managerKey)).status).toBe(404);
    expect(await meeting.api('GET', '/sources')).toEqual({
      sources: [
        { id: source.id, name: 'CI', to: [], url: source.url, createdAt: expect.any(String), lastMessageAt: null },
      ],
    });
    expect(await storedBytes(meeting.id)).toBeGreaterThan(0);
    await meeting.api('DELETE', `/sources/${source.id}`);
    expect([(await post({ text: 'x' })).status, await storedBytes(meeting.id)]).toEqual([404, 0]);
  });

  test('cannot be named like the manager, is one of 20 at most, and ends with its meeting', async () => {
    const { meeting, post } = await newSource();
    const create = (body) => room.earshot.request('POST', `/api/meetings/${meeting.id}/sources`, body);
    expect((await create({ name: 'Manager' })).status).toBe(400);
    const answers = await inParallel(20, 5, () => create({ name: 'x' }));
    expect(answers.filter(({ status }) => status === 409)).toHaveLength(1);
    await meeting.api('DELETE');
    expect((await post({ text: 'x' })).status).toBe(404);
    expect(await room.earshot.withRedis((redis) => redis.keys(`*${meeting.id}*`))).toEqual([]);
  });

  test('is made, listed and deleted on the command line, and named in the transcript and export', async () => {
    const meeting = await room.earshot.newMeeting();
    const earshot = async (...args) =>
      (await run([...args, '--url', room.earshot.url], { EARSHOT_MANAGER_KEY: MANAGER_KEY })).stdout;
    const [url] = (await earshot('source', 'create', meeting.id, 'CI', '--to', 'manager')).match(/http\S+/)!;
    await call('POST', url, { text: 'red' });
    expect(await earshot('source', 'list', meeting.id)).toContain(url);
    expect(await earshot('meeting', 'messages', meeting.id)).toContain('integration CI to manager');
    expect(await earshot('meeting', 'export', meeting.id)).toContain('integration: CI → manager');
    expect(await earshot('source', 'delete', meeting.id, 'ci')).toBe('Deleted CI.\n');
  });
});
