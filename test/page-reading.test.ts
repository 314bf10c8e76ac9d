import { text as textOf } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Meeting } from './support/earshot.ts';
import { PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const open = usePages(room);

const numbered = (count) => range(count).map((index) => `message ${index + 1}`);

/** How far below the transcript's top a text is, or null when it is out of view. */
const offsetOf = (page, text) =>
  page.transcript.getByText(text, { exact: true }).evaluate((element) => {
    const log = element.closest('[role=log]').getBoundingClientRect();
    const { top, bottom } = element.getBoundingClientRect();
    return top >= log.top && bottom <= log.bottom ? Math.round(top - log.top) : null;
  });
const isInView = (page, text) => expect.poll(() => offsetOf(page, text), PATIENCE).not.toBeNull();
const scrollTo = (page, top) => page.transcript.evaluate((log, y) => log.scrollTo(0, y), top);

describe('in a long meeting', () => {
  const said = numbered(700);
  let meeting: Meeting;
  beforeAll(async () => {
    meeting = await room.earshot.newMeeting();
    for (const text of said) await meeting.say(text);
  });

  test('the page opens at the end, and earlier messages load without moving the reader', async () => {
    const page = await open(`/meetings/${meeting.id}`);
    await expect.poll(page.texts, PATIENCE).toEqual(said.slice(-100));
    await isInView(page, 'message 700');
    for (const first of [600, 500, 400, 300, 200]) {
      await scrollTo(page, 0);
      await expect.poll(page.texts, PATIENCE).toEqual(said.slice(first - 100, first + 400));
      await isInView(page, `message ${first + 1}`);
    }
  });

  test('each message has an address, and the start is one step away', async () => {
    const page = await open(`/meetings/${meeting.id}/340`);
    await isInView(page, 'message 340');
    await shows(page.locator('article[aria-current]'), 'message 340');
    await page.getByRole('link', { name: '#343' }).click();
    expect(page.url()).toBe(`${room.earshot.url}/meetings/${meeting.id}/343`);

    await page.choose('Go to the start');
    await isInView(page, 'message 1');
    await page.button('Latest').click();
    await isInView(page, 'message 700');
    expect(page.url()).toBe(`${room.earshot.url}/meetings/${meeting.id}`);

    await page.goto(`${page.url()}/9999`);
    await isInView(page, 'message 700');
  });

  test('a search leads to a message, and Back to its results', async () => {
    const page = await open(`/meetings/${meeting.id}`);
    const results = page.locator('.result p');
    await page.getByRole('link', { name: 'Search' }).click();
    await page.getByRole('main').getByRole('searchbox').fill('MESSAGE 4');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('status'), 'The newest 50 messages');
    await page.button('Older results').click();
    await expect.poll(() => results.count(), PATIENCE).toBe(100);

    await page.getByRole('main').getByRole('searchbox').fill('“message 40”');
    await page.button('Search').click();
    await shows(page.getByRole('status'), '11 messages');
    await results.last().click();
    await isInView(page, 'message 40');
    await page.goBack();
    await results.first().click();
    await isInView(page, 'message 409');
  });

  test('the place is kept through Deliveries, another screen and a reload', async () => {
    const page = await open(`/meetings/${meeting.id}`);
    await isInView(page, 'message 700');
    await page.getByText('message 640').evaluate((element) => element.scrollIntoView({ block: 'center' }));
    await page.button('Latest').waitFor();
    const offset = await offsetOf(page, 'message 640');
    const isBack = () =>
      expect.poll(async () => Math.abs((await offsetOf(page, 'message 640')) - offset), PATIENCE).toBeLessThan(2);
    for (const screen of ['Deliveries', 'Connect']) {
      await page.getByRole('link', { name: screen }).click();
      await page.transcript.waitFor({ state: 'hidden' });
      await page.goBack();
      await isBack();
    }
    await page.reload();
    await isBack();
  });
});

test('a flood neither moves a reader who scrolled back nor skips a message as they read on', async () => {
  const meeting = await room.earshot.newMeeting();
  await meeting.say(`top\n\n${'line\n'.repeat(55)}`);
  const page = await open(`/meetings/${meeting.id}`);
  await shows(page.transcript, 'line');
  await scrollTo(page, 0);
  await page.button('Latest').waitFor();
  const flood = numbered(420);
  for (const text of flood) await meeting.say(text);
  await page.button('420 new messages').waitFor();
  await isInView(page, 'top');
  expect((await page.texts()).length).toBeLessThanOrEqual(300);

  await page.button('420 new messages').click();
  await isInView(page, 'message 1');
  const readOn = async () => (await scrollTo(page, 1e6).then(page.texts)).slice(1);
  await expect.poll(readOn, PATIENCE).toEqual(flood);
  await scrollTo(page, 1e6);
  await page.button('Latest').waitFor({ state: 'detached' });
  await meeting.say('news');
  await isInView(page, 'news');
  expect(await page.texts()).toEqual([...flood, 'news'].slice(-300));
});

test('unfolding the last message shows what it reveals, and folding it comes back to it', async () => {
  const meeting = await room.earshot.newMeeting();
  await meeting.say(numbered(200).join('\n\n'));
  const page = await open(`/meetings/${meeting.id}`);
  await page.button('Show the whole message').click();
  await isInView(page, 'message 31');
  await page.button('Show less').click();
  await isInView(page, 'message 30');
});

test('the transcript and its export show who came and went, and tell two seats of one name apart', async () => {
  const meeting = await room.earshot.newMeeting({ title: 'Café plan' });
  const page = await open(`/meetings/${meeting.id}`);
  const first = await meeting.seat('Codex');
  await shows(page.transcript, /Codex\s+joined.*Nothing has been said yet/s);
  await first.send('one');
  await first.leave();
  const second = await meeting.seat('Codex');
  await second.send('two');
  await meeting.api('POST', `/seats/${second.id}/remove`);
  await shows(page.transcript, /joined.*one.*left.*joined.*two.*was removed/s);
  const tags = page.locator('[data-role=agent] .badge');
  await shows(tags, `seat ${first.id.slice(-4)}\nseat ${second.id.slice(-4)}`);

  const [download] = await Promise.all([page.waitForEvent('download'), page.choose('JSON Lines')]);
  expect(download.suggestedFilename()).toBe('Café-plan.jsonl');
  expect(await textOf(await download.createReadStream())).toContain('"change":"removed"');
});
