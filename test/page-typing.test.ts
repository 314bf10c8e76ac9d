import { describe, expect, test } from 'vitest';
import { Earshot } from './support/earshot.ts';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();
const open = usePages(room);

async function openMeeting(fields = {}) {
  const meeting = await room.earshot.newMeeting(fields);
  const page = await open(`/meetings/${meeting.id}`);
  const stored = async () => (await meeting.api('GET', '/messages')).messages.map(({ text }) => text);
  return { meeting, page, stored, outgoing: page.locator('.outgoing') };
}

describe('a message', () => {
  test('that cannot be sent says so, also after a look at Deliveries, and goes out after a restart', async () => {
    const { meeting, page, outgoing } = await openMeeting();
    await meeting.say('before');
    await shows(page.transcript, 'before');

    await room.earshot.child.stop();
    await shows(page.getByRole('status'), 'Connection lost');
    await page.say('a', 'b');
    await page.getByRole('link', { name: 'Deliveries' }).click();
    await page.getByRole('link', { name: 'Conversation' }).click();
    await shows(outgoing, /Not sent\s+a\s.*Waiting its turn\s+b$/s);
    expect(await page.composer.inputValue()).toBe('');

    // On another port, where the page cannot hear it.
    const elsewhere = await Earshot.start({ EARSHOT_DATA_DIR: room.earshot.env.EARSHOT_DATA_DIR });
    await elsewhere
      .api('POST', `/api/meetings/${meeting.id}/messages`, { text: 'missed' })
      .finally(() => elsewhere.stop());
    await room.earshot.restart();
    await isGone(outgoing);
    expect(await page.texts()).toEqual(['before', 'missed', 'a', 'b']);
  });

  test('whose answer is lost is shown and said once, and leaves alone what is typed meanwhile', async () => {
    const { page, stored, outgoing } = await openMeeting();
    let attempts = 0;
    await page.route('**/messages', async (route) => {
      await route.fetch();
      await route.abort();
      attempts++;
    });
    await page.say('run the migration');
    await page.composer.fill('and then');
    await until(() => attempts >= 2);
    await isGone(outgoing);
    expect(await page.texts()).toEqual(['run the migration']);

    await page.unrouteAll({ behavior: 'wait' });
    await page.reload();
    expect(await page.composer.inputValue()).toBe('and then');
    await page.button('Send').click();
    await expect.poll(stored, PATIENCE).toEqual(['run the migration', 'and then']);
  });

  test('keeps its turn through a reload, whichever screen is open', async () => {
    const { page, stored, outgoing } = await openMeeting();
    await page.say('again');
    await isGone(outgoing);
    await page.route('**/messages', () => {}, { times: 1 });
    await page.say('again', 'b', 'c');
    await shows(outgoing, /Sending…\s+again\s.*Sending…\s+b\s.*Sending…\s+c$/s);
    await page.goto(room.earshot.url);
    await expect.poll(stored, PATIENCE).toEqual(['again', 'again', 'b', 'c']);
  });

  test('that is refused holds back the next until it is edited', async () => {
    const { page, stored, outgoing } = await openMeeting();
    const long = 'x'.repeat(33_000);
    await page.say(long, 'next');
    await shows(outgoing, /Not sent\..*32 KiB.*Waiting its turn\s+next/s);
    await shows(page.locator('.meeting-row[aria-current]'), 'Not sent');
    expect(await stored()).toEqual([]);
    await page.composer.fill('typed since');
    await page.button('Edit').click();
    await expect.poll(stored, PATIENCE).toEqual(['next']);
    expect(await page.composer.inputValue()).toBe(`${long}\ntyped since`);
  });

  test('that is still in the box can be copied when the meeting is closed or deleted elsewhere', async () => {
    const { meeting, page } = await openMeeting();
    await page.composer.fill('a long thought');
    await meeting.api('POST', '/close');
    await page.button('Copy: You had not sent this').click();
    await expect.poll(page.copied, PATIENCE).toBe('a long thought');
    await meeting.api('DELETE');
    await shows(page.getByRole('main'), /no such meeting.*a long thought/s);
  });
});

describe('the meeting form', () => {
  test('keeps what was typed after Escape and a reload, and drops it on Cancel', async () => {
    const page = await open('/');
    const agenda = page.getByLabel('Agenda');
    await page.button('New meeting').click();
    await agenda.fill('Three paragraphs');
    await page.getByLabel('Private').check();
    await page.keyboard.press('Escape');
    await page.reload();
    await page.button('New meeting').click();
    expect(await agenda.inputValue()).toBe('Three paragraphs');
    expect(await page.getByLabel('Private').isChecked()).toBe(true);
    await page.confirm('Cancel');
    await page.button('New meeting').click();
    expect(await agenda.inputValue()).toBe('');
  });

  test('starts one meeting when its answer is lost, with what was edited since', async () => {
    const { managerKey } = await room.earshot.newUser();
    const page = await open('/', { key: managerKey });
    await page.route('**/api/meetings', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.button('New meeting').click();
    await page.getByLabel('Title').fill('Once');
    await page.button('Start meeting').click();
    await shows(page.getByRole('alert'), 'can’t be reached');
    await page.getByLabel('Private').check();
    await page.confirm('Start meeting');
    const { meetings } = await room.earshot.api('GET', '/api/meetings', undefined, managerKey);
    expect(meetings).toMatchObject([{ title: 'Once', private: true }]);
  });

  test('saves only what was edited in it', async () => {
    const { meeting, page } = await openMeeting();
    await page.choose('Settings');
    await page.getByLabel('Ask me').check();
    await page.keyboard.press('Escape');
    await page.choose('Settings');
    await page.getByLabel('Title').fill('Renamed');
    const elsewhere = { private: true, budget: 5, agenda: 'Newer' };
    await meeting.api('PATCH', '', elsewhere);
    await page.confirm('Save');
    expect(await meeting.api('GET')).toMatchObject({ title: 'Renamed', askMyAgents: false, ...elsewhere });
  });
});
