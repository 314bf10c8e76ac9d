import { expect, test } from 'vitest';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { assign, failure, notes, work } from './support/work.ts';

const room = useRoom();

async function guestOf(link: string) {
  const { token } = (await call('POST', `${link}/join`, { name: 'Gus' })).body;
  return (path: string, body: object) => room.earshot.request('POST', `/seat/${path}`, body, token);
}

test("words under another name than a tool's own are refused, and not lost", async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  expect((await failure(assign(ann, 'Job', { description: 'Keep the API.' }))).message).toMatch(/^description: .*text/);
  expect((await failure(notes(ann, { content: 'Decided.' }))).message).toMatch(/^content: .*append/);
  await assign(ann, 'Job', { description: '', wait: false });
  await work(ann, 1, 'claim', undefined, { reason: 'It is mine.' });
  for (const result of ['Done.', { tests: 'pass' }])
    expect((await failure(work(ann, 1, 'complete', undefined, { result }))).message).toMatch(/^result: .*text/);
  await work(ann, 1, 'complete', 'Done.', { mood: 'good' });
  expect((await meeting.api('GET', '/assignments')).assignments).toMatchObject([{ result: 'Done.' }]);
});

test('the same holds by link', async () => {
  const post = await guestOf((await room.earshot.newMeeting()).link);
  expect((await post('assign', { title: 'Job', brief: 'Keep the API.' })).status).toBe(400);
  expect((await post('notes', { content: 'Decided.' })).status).toBe(400);
  await post('assign?wait=true', { title: 'Job' });
  await post('work?assignment=1&action=claim', {});
  expect((await post('work?assignment=1&action=fail', { reason: 'No disk.' })).status).toBe(400);
  expect((await post('work?assignment=1&action=complete', {})).body.status).toBe('completed');
});

test("the notes' version may be in the query beside a JSON body", async () => {
  const post = await guestOf((await room.earshot.newMeeting()).link);
  await post('notes', { append: 'One.' });
  expect((await post('notes?version=1', { text: 'Two.' })).body).toEqual({ text: 'Two.', version: 2 });
});

test('a source quotes a Slack message whose words are all in its attachments, beside an empty text', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const { url } = await meeting.api('POST', '/sources', { name: 'CI' });
  expect((await call('POST', url, { text: '' })).status).toBe(400);
  expect((await call('POST', url, { text: '', attachments: [{ text: 'The build failed.' }] })).status).toBe(200);
  expect((await ann.read()).messages).toMatchObject([{ text: expect.stringContaining('The build failed.') }]);
});
