import { describe, expect, test } from 'vitest';
import { MANAGER_KEY, runCli } from './support/earshot.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();

const textsOf = ({ messages }) => messages.map(({ text }) => text);
const get = (meeting, path, key?) => room.earshot.request('GET', `/api/meetings/${meeting.id}${path}`, undefined, key);

async function command(...args) {
  const child = runCli(['meeting', ...args], { EARSHOT_URL: room.earshot.url, EARSHOT_MANAGER_KEY: MANAGER_KEY });
  expect(await child.exited).toBe(0);
  return child;
}

describe('a search', () => {
  const search = (meeting, q, more = {}) => meeting.api('GET', `/search?${new URLSearchParams({ q, ...more })}`);

  test('finds messages with every word or phrase, in any letter case, and takes no character as a pattern', async () => {
    const meeting = await room.earshot.newMeeting();
    const seat = await meeting.seat('Migration');
    const said = ['Run the MIGRATION', 'the run of the migration', 'Über C:\\a.* "x"\nnext', 'seq role'];
    for (const text of said) await seat.send(text);
    const found = async (q) => textsOf(await search(meeting, q));
    expect(await found(' migration  RUN ')).toEqual([said[1], said[0]]);
    for (const q of ['"run the"', '“run the” migr']) expect(await found(q)).toEqual([said[0]]);
    for (const q of ['über', 'c:\\a.*', '"']) expect(await found(q)).toEqual([said[2]]);
    expect(await found('role')).toEqual([said[3]]);
    expect(await found('r.n')).toEqual([]);

    expect((await command('search', meeting.id, 'run the')).stdout).toMatch(
      /^#2 \S+ agent Migration\n +Run the MIGRATION\n$/,
    );
  });

  test('pages backwards and misses none', async () => {
    const meeting = await room.earshot.newMeeting();
    const said = range(240).map((number) => `${number % 2 ? 'odd' : 'even'} ${number}`);
    for (const text of said) await meeting.say(text);
    const pages = [await search(meeting, 'even')];
    while (pages.at(-1).hasMore)
      pages.push(await search(meeting, 'even', { before: pages.at(-1).messages.at(-1).seq }));
    expect(pages.map(({ messages }) => messages.length)).toEqual([50, 50, 20]);
    expect(pages.flatMap(textsOf).reverse()).toEqual(said.filter((text) => text.startsWith('even')));
    expect((await command('search', meeting.id, 'even')).stderr).toContain('--before 141');
  });

  test("is refused when it is empty, too long or in another user's meeting", async () => {
    const meeting = await room.earshot.newMeeting();
    await meeting.say('secret');
    for (const query of ['', '?q=%20', `?q=${'a'.repeat(201)}`, `?q=${range(11).join('+')}`])
      expect((await get(meeting, `/search${query}`)).body.error.message).toMatch(/^q: /);
    expect((await get(meeting, '/search?q=secret', (await room.earshot.newUser()).managerKey)).status).toBe(404);
  });
});

test('comings and goings are told on request and in Markdown, and two seats of one name stay apart', async () => {
  const meeting = await room.earshot.newMeeting();
  const first = await meeting.seat('Codex');
  await first.send('one');
  await first.leave();
  const second = await meeting.seat('Codex');
  await second.send('two');
  await meeting.api('POST', `/seats/${second.id}/remove`);

  const { messages } = await meeting.api('GET', '/messages?seats=true');
  expect(messages.map(({ text, seat, change }) => [text, seat, change])).toEqual([
    ['Codex joined.', first.id, 'joined'],
    ['one', first.id, undefined],
    ['Codex left.', first.id, 'left'],
    ['Codex joined.', second.id, 'joined'],
    ['two', second.id, undefined],
    ['Codex was removed.', second.id, 'removed'],
  ]);
  expect((await meeting.api('GET', '/messages?seats=true&before=99')).messages).toEqual(messages);
  expect(textsOf(await meeting.api('GET', '/messages'))).toEqual(['one', 'two']);

  const jsonLines = (text) =>
    text
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  expect(jsonLines((await command('export', meeting.id, '--json', '--seats')).stdout)).toEqual(messages);
  expect(jsonLines((await get(meeting, '/export?format=jsonl')).text)).toHaveLength(2);
  const tag = `[seat ${second.id.slice(-4)}]`;
  expect((await get(meeting, '/export')).text.match(/(?<=Z · ).*/g)).toEqual([
    'Codex joined.',
    'agent: Codex',
    'Codex left.',
    `Codex joined. ${tag}`,
    `agent: Codex ${tag}`,
    `Codex was removed. ${tag}`,
  ]);
  expect((await command('messages', meeting.id, '--seats')).stdout).toContain(`agent Codex ${tag}\n`);
});

test.each([
  ['Ship it: "v2"/../x', /filename="?Ship-it-v2-x\.md"?$/],
  ['計画 A', /filename\*=UTF-8''%E8%A8%88%E7%94%BB-A\.md$/],
  ['???', /filename="?mtg_\w+\.md"?$/],
])('the export of %s is named by its title', async (title, name) => {
  const { headers } = await get(await room.earshot.newMeeting({ title }), '/export');
  expect(headers['content-disposition']).toMatch(name);
});

test("a closed meeting's agenda stays as it was, while its title can change", async () => {
  const meeting = await room.earshot.newMeeting({ agenda: 'As agreed' });
  await meeting.api('POST', '/close');
  await expect(meeting.api('PATCH', '', { title: 'Lost', agenda: 'Other' })).rejects.toThrow(
    /409.*meeting_closed.*agenda/,
  );
  expect(await meeting.api('GET')).toMatchObject({ title: 'Plan', agenda: 'As agreed' });
  expect(await meeting.api('PATCH', '', { title: 'Filed', agenda: 'As agreed' })).toMatchObject({ title: 'Filed' });
});

test('an idempotency key starts one meeting, for each user and for as long as the meeting exists', async () => {
  const { managerKey } = await room.earshot.newUser('Starter');
  const request = { title: 'Once', idempotencyKey: 'k' };
  const start = (fields = {}) => room.earshot.api('POST', '/api/meetings', { ...request, ...fields }, managerKey);
  const [first, ...repeats] = await Promise.all(range(5).map(() => start()));
  expect(repeats).toEqual(range(4).map(() => first));
  await expect(start({ private: true })).rejects.toThrow(/409.*idempotency_conflict/);
  expect(await room.earshot.api('GET', '/api/meetings?limit=1', undefined, managerKey)).toMatchObject({
    meetings: [first],
    hasMore: false,
  });
  const others = await room.earshot.newMeeting(request);
  expect(others.id).not.toBe(first.id);
  expect((await command('create', 'Once', '--idempotency-key', 'k')).stdout).toBe(`${others.link}\n`);

  await room.earshot.api('DELETE', `/api/meetings/${first.id}`, undefined, managerKey);
  expect((await start({ private: true })).id).not.toBe(first.id);
});
