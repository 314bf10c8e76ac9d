import { expect, test } from 'vitest';
import { shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const open = usePages(room);
const MODEL = { name: 'cursor-vscode' };

test('the manager and the late joiner both learn what it was never shown, until it has read that', async () => {
  const meeting = await room.earshot.newMeeting();
  await meeting.say('@Late what do you think?');
  for (const index of range(22)) await meeting.say(`${index}`, { to: 'manager' });
  const late = await meeting.seat('Late', MODEL);
  expect(late.joined.next).toMatch(/"mentions" still await your answer.*meeting_read with after=0/);
  const page = await open(`/meetings/${meeting.id}`);
  await shows(page.locator('.seat'), '0 unread · 3 earlier never shown');
  await late.read(0);
  await shows(page.locator('.seat'), 'Read all');
});

test('`earlier` counts only what came before the seat did, also for a seat that has had no view', async () => {
  const meeting = await room.earshot.newMeeting();
  const earlier = async () => (await meeting.api('GET')).seats.map((seat) => seat.earlier);
  const first = await meeting.seat('First', MODEL);
  await first.send('One');
  await first.send('Two');
  const { after } = await first.wait(first.joined.after, { timeoutSeconds: 0 });
  await meeting.say('Three');
  await first.wait(after);
  expect(await earlier()).toEqual([0]);

  const invited = await room.earshot.newAgent();
  await meeting.api('POST', '/invite', { credential: invited.keyId });
  expect(await earlier()).toEqual([0, 3]);
});
