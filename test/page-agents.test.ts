import { expect, test } from 'vitest';
import { inboxOf } from './support/inbox.ts';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const open = usePages(room);

test('connected agents are invited with a click, at the start, or always, and their seats name their keys', async () => {
  const { managerKey } = await room.earshot.newUser('Maya');
  const api = (method, path, body?) => room.earshot.api(method, `/api${path}`, body, managerKey);
  const keys: any[] = [];
  for (const name of ['Always', 'Ticked', 'Clicked']) keys.push(await api('POST', '/keys', { name }));
  const page = await open('/connect', { key: managerKey });
  await shows(page.getByRole('navigation', { name: 'Meetings' }), 'Signed in as Maya');
  await page.getByRole('listitem').filter({ hasText: 'Always' }).getByLabel('Joins every new meeting').check();
  await expect.poll(async () => (await api('GET', '/keys')).keys[0].autoJoin, PATIENCE).toBe(true);

  await page.button('New meeting').click();
  await page.getByLabel('Title').fill('Standup');
  await page.getByRole('dialog').getByLabel('Ticked').check();
  await page.confirm('Start meeting');
  await page.button('Invite').click();
  await page.button('Invite Clicked').click();
  await isGone(page.button('Invite Clicked'));
  await page.confirm('Close dialog');
  const seats = page.getByRole('complementary');
  await shows(seats, /Key: Ticked.*Key: Always.*Key: Clicked/s);

  await api('DELETE', `/keys/${keys[2].id}`);
  await page.getByText('No longer here').click();
  await shows(seats, /Clicked\s+Its access was revoked/);
});

test('Deliveries shows the inbox that wakes a seat, and retries it', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const hook = room.receiver.hook(() => 500);
  await inboxOf(ann.agent).subscribe(hook.url);
  const page = await open(`/meetings/${meeting.id}/deliveries`);
  const card = page.getByRole('region', { name: 'Ann' });
  await shows(card, /Will be woken.*Inbox, for all of its meetings: meeting.message/s);
  await meeting.say('hello');
  await shows(card, /Delayed.*HTTP 5xx/s);
  const retried = page.waitForResponse('**/api/keys/*/subscriptions/*/replay');
  await page.button('Retry now').click();
  expect((await retried).status()).toBe(200);
  hook.respond = () => 200;
  await hook.hears('hello');
  await shows(card, 'Healthy');
});
