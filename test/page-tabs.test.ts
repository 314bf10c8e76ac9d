import { expect, test } from 'vitest';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const open = usePages(room);

/** Closes a tab that has a draft and two unsent messages. */
async function closeWithUnsent() {
  const meeting = await room.earshot.newMeeting();
  const first = await open(`/meetings/${meeting.id}`);
  const address = first.url();
  await first.route('**/messages', (route) => route.abort());
  await first.say('a', 'b');
  await first.composer.fill('half a thought');
  const page = await first.context().newPage();
  await first.close();
  const stored = async () => (await meeting.api('GET', '/messages')).messages.map(({ text }) => text);
  return { page, address, stored };
}

test('a draft and unsent messages outlive their tab, and go when their user signs out', async () => {
  const { page, address, stored } = await closeWithUnsent();
  await page.goto(address);
  await expect.poll(stored, PATIENCE).toEqual(['a', 'b']);
  expect(await page.getByRole('textbox', { name: 'Message' }).inputValue()).toBe('half a thought');
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByRole('button', { name: 'Sign in' }).waitFor();
  expect(JSON.stringify(await page.context().storageState())).not.toContain('half a thought');
});

test('the words of a user whose session has ended are gone when another signs in', async () => {
  const { page, address, stored } = await closeWithUnsent();
  await page.context().clearCookies();
  await page.goto(address);
  await page.locator('input[type=password]').fill((await room.earshot.newUser()).managerKey);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await shows(page.getByRole('main'), 'no such meeting');
  await isGone(page.locator('.unsendable'));
  expect(JSON.stringify(await page.context().storageState())).not.toContain('half a thought');
  expect(await stored()).toEqual([]);
});

test('a message that was left for hours waits for the manager', async () => {
  const { page, address, stored } = await closeWithUnsent();
  await page.clock.setSystemTime(Date.now() + 2 * 60 * 60_000);
  await page.goto(address);
  await shows(page.locator('.outgoing'), /a\s+Not sent\. You wrote it over an hour ago/);
  expect(await stored()).toEqual([]);
  await page.getByRole('button', { name: 'Try again' }).first().click();
  await expect.poll(stored, PATIENCE).toEqual(['a']);
});

test('two open tabs say each message once, in order', async () => {
  const meeting = await room.earshot.newMeeting();
  const page = await open(`/meetings/${meeting.id}`);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByRole('log').waitFor();
  await page.say('a', 'b', 'b', 'c');
  await isGone(page.locator('.outgoing'));
  await isGone(other.locator('.outgoing'));
  expect(await page.texts()).toEqual(['a', 'b', 'b', 'c']);
  expect(await page.composer.inputValue()).toBe('');
});
