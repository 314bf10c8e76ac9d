import { expect, test } from 'vitest';
import { useRoom } from './support/room.ts';
import { failure } from './support/work.ts';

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
