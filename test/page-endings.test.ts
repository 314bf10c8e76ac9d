import { expect, test } from 'vitest';
import { PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { newSubscription } from './support/subscriber.ts';
import { until } from './support/until.ts';
import { work } from './support/work.ts';

const room = useRoom();
const open = usePages(room);

test('what was typed into any form can be copied when its meeting is closed or deleted elsewhere', async () => {
  const meeting = await room.earshot.newMeeting({ agenda: 'As it was' });
  const seat = await meeting.seat('Ann');
  await meeting.api('POST', '/assignments', { title: 'Write it' });
  await work(seat, 1, 'claim');
  await work(seat, 1, 'ask', 'Which one?');
  const page = await open(`/meetings/${meeting.id}/notes`);
  const dialog = page.getByRole('dialog');
  await page.button('Edit notes').click();
  await page.getByLabel('Notes, in Markdown').fill('my notes');
  await page.getByRole('link', { name: 'Assignments' }).click();
  await page.button('Assign work').click();
  await dialog.getByLabel('Brief').fill('my brief');
  await page.keyboard.press('Escape');
  await page.getByRole('link', { name: 'Conversation' }).click();
  await page.getByRole('region', { name: 'Question on Write it' }).getByLabel('Your answer').fill('my answer');
  await page.choose('Close meeting');
  await dialog.getByLabel('Outcome').fill('my outcome');
  await page.keyboard.press('Escape');
  await page.choose('Settings');
  await dialog.getByLabel('Agenda').fill('my agenda');

  await meeting.api('POST', '/close');
  await expect.poll(() => dialog.getByLabel('Agenda').inputValue(), PATIENCE).toBe('As it was');
  await dialog.getByLabel('Title').fill('Renamed');
  await page.confirm('Save');
  expect(await meeting.api('GET')).toMatchObject({ title: 'Renamed', agenda: 'As it was' });
  const everything = 'my outcome\\s+my answer\\s+my brief\\s+my notes\\s+my agenda';
  await shows(page.locator('.unsendable'), new RegExp(everything));
  await meeting.api('DELETE');
  await shows(page.getByRole('main'), new RegExp(`no such meeting.*${everything}`, 's'));
});

test('rejected events that cannot be replayed can be dismissed', async () => {
  const { meeting } = await newSubscription(room, () => 410, { name: 'meeting.unread' });
  await meeting.say('one');
  const page = await open(`/meetings/${meeting.id}/deliveries`);
  await shows(page.locator('.subscription'), 'Has dead letters');
  await page.button('Dismiss').click();
  await shows(page.locator('.subscription'), 'Healthy');
});

test('a subscription that has ended shows no expiry ahead', async () => {
  const { meeting, health } = await newSubscription(room, () => 410);
  await meeting.say('one');
  await until(async () => (await health()).health === 'dead_letters');
  await meeting.api('POST', '/close');
  const page = await open(`/meetings/${meeting.id}/deliveries`);
  await shows(page.locator('.subscription'), 'Ended');
  expect(await page.locator('.subscription').innerText()).not.toContain('Expires');
});

test('the budget stays on one line in a narrow window', async () => {
  const meeting = await room.earshot.newMeeting();
  const page = await open(`/meetings/${meeting.id}`, { viewport: { width: 1100, height: 700 } });
  const lines = await page.locator('.budget').evaluate((budget) => {
    const range = document.createRange();
    range.selectNode(budget.firstChild!);
    return range.getClientRects().length;
  });
  expect(lines).toBe(1);
});
