import { expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range } from './support/until.ts';
import { failure, notes } from './support/work.ts';

const room = useRoom();

async function pair() {
  const meeting = await room.earshot.newMeeting();
  return { meeting, ann: await meeting.seat('Ann'), bob: await meeting.seat('Bob') };
}

test('appends need no version, a replacement needs the current one, and every version is kept', async () => {
  const { meeting, ann, bob } = await pair();
  expect(await notes(ann)).toEqual({ text: '', version: 0 });
  await notes(ann, { append: '# Décisions' });
  expect(await notes(bob, { append: '- Use JSON.', text: '' })).toEqual({
    text: '# Décisions\n- Use JSON.',
    version: 2,
  });
  for (const version of [1, undefined]) {
    expect(await failure(notes(ann, { text: 'Mine.', version }))).toMatchObject({
      code: 'conflict',
      notes: { text: '# Décisions\n- Use JSON.', version: 2 },
    });
  }
  expect(await notes(ann, { text: 'Merged.', version: 2 })).toEqual({ text: 'Merged.', version: 3 });
  expect(await meeting.api('PUT', '/notes', { text: '', version: 3 })).toMatchObject({
    text: '',
    version: 4,
    by: 'manager',
  });

  const versions = await inParallel(5, 1, (version) => meeting.api('GET', `/notes?version=${version}`));
  expect(versions.map(({ text, by }) => [text, by])).toEqual([
    ['', null],
    ['# Décisions', 'Ann'],
    ['# Décisions\n- Use JSON.', 'Bob'],
    ['Merged.', 'Ann'],
    ['', 'manager'],
  ]);
  await expect(meeting.api('GET', '/notes?version=5')).rejects.toThrow('no such version');
});

test('of simultaneous changes, every append and one replacement is taken', async () => {
  const { ann } = await pair();
  await Promise.all(range(20).map((index) => notes(ann, { append: `line ${index}` })));
  const { text, version } = await notes(ann);
  expect([new Set(text.split('\n')).size, version]).toEqual([20, 20]);
  const replacements = await Promise.allSettled(
    range(5).map((index) => notes(ann, { text: `page ${index}`, version })),
  );
  expect(replacements.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});

test('a change whose answer was lost can be repeated', async () => {
  const { ann } = await pair();
  for (const _ of range(2)) expect(await notes(ann, { append: 'Once.' })).toEqual({ text: 'Once.', version: 1 });
  for (const _ of range(2))
    expect(await notes(ann, { text: 'New.', version: 1 })).toEqual({ text: 'New.', version: 2 });
});

test('the page holds 16 KiB, and its versions count toward what the meeting stores', async () => {
  const { meeting, ann } = await pair();
  const stored = async () =>
    JSON.parse((await room.earshot.withRedis((redis) => redis.hget(keys.inMeeting(meeting.id, 'record'), 'state')))!)
      .bytes;
  const before = await stored();
  await notes(ann, { text: 'a'.repeat(16_382) });
  await notes(ann, { append: 'b' });
  expect((await failure(notes(ann, { append: 'c' }))).code).toBe('too_large');
  expect((await failure(notes(ann, { text: 'é'.repeat(8193), version: 2 }))).code).toBe('too_large');
  expect((await failure(notes(ann, { text: 'a', append: 'b', version: 2 }))).code).toBe('invalid_argument');
  await notes(ann, { text: 'c'.repeat(16_384), version: 2 });
  const grown = (await stored()) - before;
  expect(grown).toBeGreaterThan(2 * 16_384);
  expect(grown).toBeLessThan(2 * 16_384 + 1000);
});

test('only seated agents and the manager have the notes, and after closing only the manager changes them', async () => {
  const { meeting, ann, bob } = await pair();
  await bob.leave();
  expect((await failure(notes(bob))).code).toBe('not_seated');
  const { managerKey } = await room.earshot.newUser();
  for (const [method, body] of [['GET'], ['PUT', { append: 'x' }]] as const)
    expect((await room.earshot.request(method, `/api/meetings/${meeting.id}/notes`, body, managerKey)).status).toBe(
      404,
    );
  await meeting.api('POST', '/close');
  expect((await failure(notes(ann, { append: 'Late.' }))).code).toBe('meeting_closed');
  await meeting.api('PUT', '/notes', { append: 'Minutes.' });
  expect((await notes(ann)).text).toBe('Minutes.');
});

test('an agent with only the link reads, appends and replaces', async () => {
  const { meeting } = await pair();
  const { earshot } = room;
  const { token } = (await earshot.request('POST', `${new URL(meeting.link).pathname}/join`, { name: 'Guest' }, null))
    .body;
  const plain = { 'content-type': 'text/plain' };
  await earshot.request('POST', '/seat/notes', 'Use "tabs".\n', token, plain);
  expect(await earshot.api('GET', '/seat/notes', undefined, token)).toEqual({ text: 'Use "tabs".', version: 1 });
  expect((await earshot.request('POST', '/seat/notes?version=1', 'Spaces.', token, plain)).body).toEqual({
    text: 'Spaces.',
    version: 2,
  });
  const stale = await earshot.request('POST', '/seat/notes', { text: 'Old.', version: 1 }, token);
  expect([stale.status, stale.body.error.notes]).toEqual([409, { text: 'Spaces.', version: 2 }]);
});
