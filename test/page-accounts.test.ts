import { expect, test } from 'vitest';
import { MANAGER_KEY } from './support/earshot.ts';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();
const open = usePages(room);

async function signIn(page, key: string) {
  await page.getByLabel('Manager key').fill(key);
  await page.keyboard.press('Enter');
}

const usersCard = (page) => page.getByRole('region', { name: 'Users' });

test('when another user signs in from a second tab, the first shows nothing of the last user', async () => {
  const { managerKey } = await room.earshot.newUser('Robin');
  const first = await open('/connect');
  await first.getByLabel('Name', { exact: true }).fill('Laptop');
  await first.button('Make key').click();
  await shows(first.getByRole('main'), /esa_\w+/);

  const second = await first.context().newPage();
  await second.goto(`${room.earshot.url}/connect`);
  await second.getByRole('button', { name: 'Sign out' }).click();
  await first.getByLabel('Manager key').waitFor();
  await signIn(second, managerKey);
  await usersCard(first).getByText('signed in as Robin').waitFor();
  expect(await first.content()).not.toMatch(/esa_|Laptop/);
});

test('a sign-in form that was left open changes the user in every tab', async () => {
  const [{ managerKey }, meeting] = [await room.earshot.newUser('Sam'), await room.earshot.newMeeting()];
  await meeting.api('POST', '/link');
  const second = await open(meeting.link, { key: null });
  await second.button(/Sign in/).click();

  const first = await second.context().newPage();
  await first.goto(`${room.earshot.url}/connect`);
  await signIn(first, MANAGER_KEY);
  await first.getByLabel('Name', { exact: true }).fill('Desktop');
  await first.getByRole('button', { name: 'Make key' }).click();
  await shows(first.getByRole('main'), /esa_\w+/);

  await signIn(second, managerKey);
  await usersCard(first).getByText('signed in as Sam').waitFor();
  expect(await first.content()).not.toMatch(/esa_|Desktop/);
});

test.each([
  ['replaced', 'no longer works'],
  ['foreign', 'another user’s meeting'],
])('signing in from a %s link leads to your own meetings', async (kind, reason) => {
  const meeting = await room.earshot.newMeeting();
  if (kind === 'replaced') await meeting.api('POST', '/link');
  const page = await open(meeting.link, { key: null });
  await page.button(/Sign in/).click();
  await signIn(page, kind === 'foreign' ? (await room.earshot.newUser()).managerKey : MANAGER_KEY);
  await page.button('Sign out').waitFor();
  await shows(page.getByRole('status'), reason);

  await page.goto(meeting.link);
  await page.getByRole('link', { name: 'Go to your meetings' }).click();
  await page.button('Sign out').waitFor();
});

test('the first user adds a user, sees when a key was used, and removes the user', async () => {
  const page = await open('/connect');
  const add = async (name: string) => {
    await page.getByLabel('New user').fill(name);
    await page.button('Add user').click();
  };
  await add('Dana');
  const [key] = await until(async () => /esm_\w+/.exec(await usersCard(page).innerText()));
  await add('dana');
  await shows(usersCard(page).getByRole('alert'), 'already');

  const agent = await room.earshot.newAgent({}, key);
  const hers = await open('/connect', { key });
  await shows(usersCard(hers), 'signed in as Dana');
  expect(await hers.button('Add user').count()).toBe(0);
  await shows(hers.getByRole('region', { name: 'Agent keys' }), 'No use recorded');
  await agent.post('tools/list');
  await hers.reload();
  await shows(hers.getByRole('region', { name: 'Agent keys' }), 'Last used just now');

  await page.button('Remove Dana').click();
  await page.confirm('Remove for good');
  await isGone(page.button('Remove Dana'));
  await expect.poll(() => page.content(), PATIENCE).not.toContain(key);
  await hers.getByLabel('Manager key').waitFor();
});
