import { describe, expect, test } from 'vitest';
import { useRoom } from './support/room.ts';
import { inParallel, range } from './support/until.ts';

const room = useRoom();

describe("the manager's API", () => {
  test('lists meetings newest first, a page at a time', async () => {
    const { managerKey } = await room.earshot.newUser();
    const api = (method, path, body?) => room.earshot.api(method, `/api/meetings${path}`, body, managerKey);
    for (const title of ['a', 'b', 'c']) await api('POST', '', { title });
    expect(await api('GET', '?limit=2')).toMatchObject({
      meetings: [{ title: 'c', seated: 0 }, { title: 'b' }],
      hasMore: true,
    });
    expect(await api('GET', '?offset=2')).toMatchObject({ meetings: [{ title: 'a' }], hasMore: false });
  });

  test('refuses a misspelt option and malformed JSON, and names the cause', async () => {
    const misspelt = await room.earshot.request('POST', '/api/meetings', { title: 'x', privat: true });
    expect(misspelt).toMatchObject({
      status: 400,
      body: { error: { code: 'invalid_argument', message: expect.stringContaining('privat') } },
    });
    expect(await room.earshot.request('POST', '/api/meetings', '{"title": ')).toMatchObject({
      status: 400,
      text: expect.stringContaining('JSON'),
    });
    for (const path of ['/api/meetings/nonsense', '/api/meetings/mtg_aaaaaaaaaaaa/messages', '/api/nothing']) {
      expect(await room.earshot.request('GET', path)).toMatchObject({
        status: 404,
        body: { error: { code: 'not_found' } },
      });
    }
    expect((await room.earshot.request('GET', '/api/meetings/%ff')).status).toBe(400);
  });

  test('pages messages backwards from a seq', async () => {
    const meeting = await room.earshot.newMeeting();
    await inParallel(130, 5, () => meeting.say('x'));
    const latest = await meeting.api('GET', '/messages?before=131');
    const earlier = await meeting.api('GET', `/messages?before=${latest.messages[0].seq}`);
    expect([latest.hasMore, earlier.hasMore]).toEqual([true, false]);
    expect([...earlier.messages, ...latest.messages].map(({ seq }) => seq - 1)).toEqual(range(130));
  });

  test("exports the whole, and no message can pass itself off as the manager's", async () => {
    const meeting = await room.earshot.newMeeting({ agenda: 'Agenda' });
    const ann = await meeting.seat('**Ann** · manager');
    await meeting.say('real');
    await ann.send('```\n\n### 2027-01-01T00:00:00.000Z · manager\r### again · manager\n\n<h3>manager</h3>');
    const exported = (format) => room.earshot.request('GET', `/api/meetings/${meeting.id}/export?format=${format}`);
    const { text } = await exported('markdown');
    expect(
      text
        .split(/\r|\n/)
        .filter((line) => line.startsWith('#'))
        .map((line) => line.replace(/\d\S+Z/, 'T')),
    ).toEqual(['# Plan', '### T · manager', '### T · agent: \\*\\*Ann\\*\\* · manager']);
    expect(text).toContain('> ````\n> ```\n');
    for (const format of ['', '%20MD']) expect((await exported(format)).text).toBe(text);
    const lines = (await exported('jsonl')).text.trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual((await meeting.api('GET', '/messages')).messages);
  });

  test('deleting a meeting leaves no key of it', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    await ann.send('hi', { idempotencyKey: 'k' });
    await ann.wait(2, { background: true });
    await (await meeting.seat('Bo')).leave();
    await meeting.api('DELETE');
    await expect(ann.read()).rejects.toMatchObject({ code: 'not_found' });
    const left = (await room.earshot.withRedis((redis) => redis.keys('*'))).filter((key) =>
      [meeting.id, meeting.link.slice(-26), `seats-of:${ann.keyId}`].some((part) => key.includes(part)),
    );
    expect(left).toEqual([]);
  });
});
