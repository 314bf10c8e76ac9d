import { expect, test } from 'vitest';
import { useRoom } from './support/room.ts';
import { assign, failure, work } from './support/work.ts';

const room = useRoom();

test('a revoked key is told so, and so is another key of its user that turns to its seat', async () => {
  const { earshot } = room;
  const meeting = await earshot.newMeeting();
  const { id: keyId, key } = await earshot.api('POST', '/api/keys', { name: 'Old' });
  const { seat } = await meeting.api('POST', '/invite', { credential: keyId });
  await earshot.api('DELETE', `/api/keys/${keyId}`);

  const refused = await earshot.request('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' }, key);
  expect(refused).toMatchObject({ status: 401, text: expect.stringContaining('key was revoked') });

  const successor = await earshot.newAgent();
  const stranger = await earshot.newAgent({}, (await earshot.newUser()).managerKey);
  const calls = {
    meeting_read: {},
    meeting_wait: { after: 0 },
    meeting_notes: {},
    meeting_join: {},
    meeting_send: { text: 'hi' },
  };
  for (const [tool, more] of Object.entries(calls)) {
    expect((await failure(successor.tool(tool, { seat, ...more }))).message, tool).toContain('was revoked');
    expect((await failure(stranger.tool(tool, { seat, ...more }))).message, tool).toContain('No such seat');
  }
  expect(await successor.tool('meeting_join', { seat, link: meeting.link })).toMatchObject({ seat, status: 'seated' });
});

test('the transcript, its export and the work that a seat held tell revoking from leaving', async () => {
  const { earshot } = room;
  const meeting = await earshot.newMeeting();
  const [ann, bob, cy] = [await meeting.seat('Ann'), await meeting.seat('Bob'), await meeting.seat('Cy')];
  await assign(cy, 'Write it');
  await work(ann, 1, 'claim');
  await meeting.api('PATCH', '', { private: true });
  const knocker = await meeting.seat('Di');
  const { head } = await meeting.api('GET');
  await bob.leave();
  for (const { keyId } of [bob, knocker, ann]) await earshot.api('DELETE', `/api/keys/${keyId}`);

  const { messages } = await meeting.api('GET', `/messages?seats=true&after=${head}`);
  expect(messages.filter(({ change }) => change)).toMatchObject([
    { change: 'left', text: 'Bob left.' },
    { change: 'withdrew', text: 'Di lost its access, which was revoked.' },
    { change: 'left', text: 'Ann lost its access, which was revoked.' },
  ]);
  const { text } = await earshot.request('GET', `/api/meetings/${meeting.id}/export?format=markdown`);
  expect(text).toContain('Ann lost its access, which was revoked');
  expect(text).toContain('since Ann lost its access');
  expect(text).not.toContain('Ann left');
});
