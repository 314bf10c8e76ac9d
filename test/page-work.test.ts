import { expect, test } from 'vitest';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { assign, notes, work } from './support/work.ts';

const room = useRoom();
const open = usePages(room);

async function openWithAnn(tab = '') {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  return { meeting, ann, page: await open(`/meetings/${meeting.id}${tab}`) };
}

test('notes that an agent changes during an edit lose the words of neither', async () => {
  const { ann, page } = await openWithAnn('/notes');
  const { version } = await notes(ann, { append: 'Use port 80\nShip on Monday' });
  await shows(page.locator('.notes'), /Ship on Monday.*by Ann/s);
  await page.button('Edit notes').click();
  await page.getByLabel('Notes, in').fill('Use port 80\nShip on Friday');
  await notes(ann, { text: 'Use port 443\nShip on Monday', version });
  await page.button('Save notes').click();
  await shows(page.getByRole('alert'), 'Not saved');

  await page.reload();
  await shows(page.locator('.overtaken'), /Ann changed the notes.*Use port 443/s);
  await page.button('Add them to my text').click();
  await page.button('Save notes').click();
  await shows(page.locator('.notes'), 'Version 3');
  expect((await notes(ann)).text).toBe('Use port 80\nShip on Friday\nUse port 443');
});

test('notes whose answer is lost are not taken for a conflict', async () => {
  const { page } = await openWithAnn('/notes');
  await page.button('Edit notes').click();
  await page.getByLabel('Notes, in').fill('Mine');
  await page.route('**/notes', (route) =>
    route.request().method() === 'PUT' ? route.fetch().then(() => route.abort()) : route.continue(),
  );
  await page.button('Save notes').click();
  await shows(page.locator('.notes'), /Mine.*Version 1/s);
});

test('work is assigned once, released and cancelled', async () => {
  const { meeting, ann, page } = await openWithAnn('/assignments');
  await page.button('Assign work').click();
  await page.getByLabel('Title').fill('Port the parser');
  await page.getByLabel('Brief').fill('Keep the tests');
  await page.getByLabel('Who does it').selectOption('Ann');
  await page.route('**/api/**/assignments', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.button('Assign').click();
  await shows(page.getByRole('alert'), 'can’t be reached');
  await page.confirm('Assign');
  expect((await meeting.api('GET', '/assignments')).assignments).toMatchObject([{ to: 'Ann', text: 'Keep the tests' }]);

  const card = page.getByRole('region', { name: 'Port the parser' });
  await work(ann, 1, 'claim');
  await work(ann, 1, 'checkpoint', 'Half done');
  await shows(card, /Working.*Half done/s);
  await page.button('Release').click();
  await page.confirm('Release work');
  await shows(card, /to anyone.*Open/s);
  await page.button('Cancel work').click();
  await page.confirm('Cancel work');
  await isGone(card);
  await page.getByLabel('All', { exact: true }).check();
  await shows(card, 'Cancelled');
});

test('a question is answered in the conversation, or on its assignment', async () => {
  const { meeting, ann, page } = await openWithAnn();
  const answerTo = async (number) => (await meeting.api('GET', `/assignments/${number}`)).answer;
  await meeting.api('POST', '/assignments', { title: 'Migrate' });
  await work(ann, 1, 'claim');
  await work(ann, 1, 'ask', 'Which database?');
  await shows(page.locator('.question'), /Ann waits for you on Migrate.*Which database\?/s);
  await page.getByLabel('Your answer').fill('Staging');
  await page.button('Answer').click();
  await isGone(page.locator('.question'));
  expect(await answerTo(1)).toBe('Staging');

  await assign(await meeting.seat('Bob'), 'Review');
  await work(ann, 2, 'claim');
  await work(ann, 2, 'ask', 'All of it?');
  await page.getByRole('link', { name: 'Assignments' }).click();
  await page.getByLabel('Your answer').fill('Yes');
  await page.button('Answer').click();
  await expect.poll(() => answerTo(2), PATIENCE).toBe('Yes');
});

test('a meeting is closed with an outcome, which it shows from then on', async () => {
  const { meeting, page } = await openWithAnn();
  await page.choose('Close meeting');
  await page.getByLabel('Outcome').fill('Ship on **Friday**\n');
  await page.confirm('Close meeting');
  await shows(page.getByRole('region', { name: 'Outcome' }), 'Ship on Friday');
  expect((await meeting.api('GET')).outcome).toContain('Ship on **Friday**');
  await isGone(page.locator('.unsendable'));
});

test('the manager replies and speaks quietly, each for one message', async () => {
  const { meeting, ann, page } = await openWithAnn();
  await ann.send('Shall I merge?');
  const { head: seq } = await meeting.api('GET');
  await page.button(`Reply to #${seq}`).click();
  await page.getByLabel('Quiet').check();
  await page.say('Yes', 'Next topic');
  await shows(page.transcript, /Quiet.*Ann: Shall I merge\?\s+Yes.*Next topic/s);
  await isGone(page.locator('.outgoing'));
  const [, reply, next] = (await meeting.api('GET', '/messages')).messages;
  expect(reply).toMatchObject({ replyTo: seq, quiet: true, to: ['Ann'] });
  expect([next.replyTo, next.quiet]).toEqual([undefined, undefined]);
  await page.locator('.quote').click();
  await shows(page.locator('article[aria-current]'), 'Shall I merge?');
});

test('a source is made, speaks and is deleted', async () => {
  const { page } = await openWithAnn();
  await page.button('Add a source').click();
  await page.getByLabel('Name', { exact: true }).fill('CI');
  await page.getByLabel('Addressed to').fill(' ann, Zed,');
  await page.button('Add source').click();
  await shows(page.getByRole('alert'), 'Nobody here is called Zed');
  const path = new URL(await page.getByRole('dialog').locator('pre').first().innerText()).pathname;
  await page.confirm('Close dialog');
  const post = () => room.earshot.request('POST', path, { text: 'Build failed' }, null);
  await post();
  await shows(page.locator('[data-role=integration]'), /CI\s+Source\s+to Ann.*Build failed/s);
  await page.button('Delete CI').click();
  await page.confirm('Delete');
  await isGone(page.button('Delete CI'));
  expect((await post()).status).toBe(404);
});
