import { expect, test } from 'vitest';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const open = usePages(room);

/** A user of its own, whose list holds only this test's meetings. */
async function newManager() {
  const { managerKey: key } = await room.earshot.newUser();
  const agent = await room.earshot.newAgent({}, key);
  const start = async (title) => {
    const { link } = await room.earshot.api('POST', '/api/meetings', { title }, key);
    return agent.join(link, 'Ann');
  };
  return { key, start };
}

test('what needs the manager comes first, is counted in the title and on Home, and goes once it is read', async () => {
  const { key, start } = await newManager();
  const [blocked, busy] = [await start('Blocked'), await start('Busy'), await start('Newest')];
  await blocked.send('@manager I am blocked');
  await busy.send('one');
  await busy.send('two');
  const page = await open('/', { key });
  const rows = page.locator('.meeting-row');
  await shows(rows, /^Blocked\s+1\s+unread.*@ you\s+Busy\s+2\s+unread.*Newest/s);
  await shows(page.getByRole('main'), /1 meeting needs you\s+Blocked\s+You were mentioned/);
  await expect.poll(() => page.title(), PATIENCE).toBe('(1) Earshot');

  await page.getByRole('main').getByText('Blocked').click();
  await expect.poll(() => page.title(), PATIENCE).toBe('Blocked · Earshot');
  await page.getByLabel('Filter meetings').fill(' BUS');
  await expect.poll(() => rows.locator('bdi').allTextContents(), PATIENCE).toEqual(['Busy']);
});

test('a meeting opens at its first unread message, and only what was on screen is read', async () => {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const ann = await meeting.seat('Ann');
  for (const index of range(160)) await ann.send(`message ${index}`);
  const seqs = (await meeting.api('GET', '/messages?after=0')).messages.map(({ seq }) => seq);
  await meeting.api('POST', '/read', { after: seqs[19] });
  const position = async () => (await meeting.api('GET')).read;
  const page = await open(`/meetings/${meeting.id}`);
  const lastInView = () =>
    page.transcript.evaluate((log) => {
      const { bottom } = log.getBoundingClientRect();
      const rows = [...log.querySelectorAll<HTMLElement>('[data-seq]')];
      return Number(rows.findLast((row) => row.getBoundingClientRect().top < bottom)?.dataset.seq);
    });
  await shows(page.locator('.new + article'), 'message 20');
  const opened = await lastInView();
  expect(opened).toBeLessThan(seqs[60]!);
  await expect.poll(position, PATIENCE).toBe(opened);
  await page.transcript.evaluate((log) => log.scrollBy(0, 300));
  const scrolled = await lastInView();
  expect(scrolled).toBeGreaterThan(opened);
  await expect.poll(position, PATIENCE).toBe(scrolled);

  await page.button('Latest').click();
  await page.button('First unread').click();
  await isGone(page.button('First unread'));
  await expect.poll(position, PATIENCE).toBe(await lastInView());
  await page.button('Latest').click();
  await page.button('Mark all as read').click();
  await expect.poll(position, PATIENCE).toBe((await meeting.api('GET')).head);
});

test('what arrives behind another tab of the meeting stays unread', async () => {
  const { key, start } = await newManager();
  const ann = await start('Hidden');
  const page = await open(`/meetings/${ann.joined.meeting.id}/notes`, { key });
  const reports: string[] = [];
  page.on('request', (request) => request.url().endsWith('/read') && reports.push(request.url()));
  await page.getByText('Nothing is noted').waitFor();
  await ann.send('unseen');
  await expect.poll(page.texts, PATIENCE).toEqual(['unseen']);
  // Two polls are longer than a report takes.
  for (const _ of range(2)) await page.waitForResponse('**/notes');
  expect(reports).toEqual([]);
  await page.getByRole('link', { name: 'Conversation' }).click();
  await isGone(page.locator('.badge.count'));
});

test('the browser tells of a new need, once asked to', async () => {
  const { key, start } = await newManager();
  const ann = await start('Release');
  const page = await open('/notifications', { key, permissions: ['notifications'] });
  // A headless browser always has the focus, and has nowhere to show a notification.
  const raised = await page.evaluateHandle(() => {
    const texts: string[] = [];
    document.hasFocus = () => false;
    window.Notification = new Proxy(Notification, {
      construct: (real, [title, options]) => {
        texts.push(`${title}: ${options.body}`);
        return new real(title, options);
      },
    });
    return texts;
  });
  await page.button('Turn on').click();
  await page.button('Turn off').waitFor();
  await ann.send('@manager look');
  await expect
    .poll(async () => (await raised.jsonValue()).slice(1), PATIENCE)
    .toEqual(['Release: You were mentioned.']);
});

test('the notification address is set, tested, diagnosed and removed', async () => {
  const { key } = await newManager();
  const hook = room.receiver.hook(() => 500);
  const page = await open('/notifications', { key });
  const card = page.getByRole('region', { name: 'Notification address' });
  await page.getByLabel('Webhook URL').fill('not an address');
  await page.button('Save').click();
  await shows(card.getByRole('alert'), /url/i);
  await page.getByLabel('Webhook URL').fill(hook.url);
  await page.button('Save').click();
  await page.button('Send a test').click();
  await shows(card, /Retrying.*HTTP 5xx/s);
  hook.respond = () => 200;
  expect((await hook.takes(1))[0]!.body.reason).toBe('test');
  await shows(card, /Healthy.*1 delivered/s);
  await page.button('Remove address').click();
  await page.confirm('Remove');
  await isGone(page.button('Send a test'));
});
