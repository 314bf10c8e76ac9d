import { describe, expect, test } from 'vitest';
import { isGone, PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const open = usePages(room);

/** Presses twice at one spot, the second time when the first has changed what is there. */
async function pressTwice(page, name, changed, clickCount) {
  await page.button(name).click();
  await changed();
  await page.mouse.down({ clickCount });
  await page.mouse.up({ clickCount });
}

/** The page's own writes, as they leave. */
function writesOf(page) {
  const writes: string[] = [];
  page.on('request', (request) => request.method() === 'POST' && writes.push(request.url().split('/').at(-1)));
  return writes;
}

// Some touch screens report a double tap as two single clicks.
describe.each([
  ['double click', 2],
  ['double tap', 1],
])('a %s', (_, clickCount) => {
  async function openWithClock(meeting, button) {
    const page = await open(`/meetings/${meeting.id}`);
    await page.clock.install();
    await page.button(button).click({ trial: true });
    return page;
  }
  /** Stops the page's time, so that the second press is a quick one however slow the machine is. */
  const freeze = async (page) => page.clock.pauseAt((await page.evaluate(() => Date.now())) + 1000);
  const tickUntil = (page, done) => expect.poll(() => page.clock.runFor(20).then(done), PATIENCE).toBe(true);

  test('on Admit seats only the first of two who knock', async () => {
    const meeting = await room.earshot.newMeeting({ private: true });
    await meeting.seat('First');
    await meeting.seat('Other');
    const page = await openWithClock(meeting, 'Admit First');
    const writes = writesOf(page);
    await freeze(page);
    const admitted = () => tickUntil(page, async () => (await page.button('Admit First').count()) === 0);
    await pressTwice(page, 'Admit First', admitted, clickCount);
    await page.clock.resume();
    await page.button('Deny Other').click();
    await isGone(page.button('Deny Other'));
    expect(writes).toEqual(['admit', 'deny']);
  });

  test('on Pause leaves the meeting paused', async () => {
    const meeting = await room.earshot.newMeeting();
    const page = await openWithClock(meeting, 'Pause');
    const writes = writesOf(page);
    await freeze(page);
    const paused = () => tickUntil(page, async () => (await page.button('Resume').count()) === 1);
    await pressTwice(page, 'Pause', paused, clickCount);
    await page.clock.resume();
    await page.say('done');
    await expect.poll(() => writes, PATIENCE).toEqual(['pause', 'messages']);
  });
});

describe('with a keyboard', () => {
  const focused = (page) => page.evaluate(() => document.activeElement?.getAttribute('aria-label'));

  test('the transcript is one stop, which Enter steps into and Escape out of', async () => {
    const meeting = await room.earshot.newMeeting();
    for (const number of range(130)) await meeting.say(`[link](https://example.com)\n\`\`\`sh\nrun ${number}\n\`\`\``);
    const page = await open(`/meetings/${meeting.id}`);
    await shows(page.transcript, 'run 129');
    await page.composer.focus();
    await page.keyboard.press('Shift+Tab');
    expect(await focused(page)).toBe('Transcript');

    await page.keyboard.press('Enter');
    for (let presses = 0; presses < 3 && (await focused(page)) !== 'Copy: sh'; presses++)
      await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect.poll(page.copied, PATIENCE).toMatch(/^run 12\d$/);
    await page.keyboard.press('Escape');
    for (let presses = 0; presses < 8 && (await focused(page)) !== 'Pause'; presses++)
      await page.keyboard.press('Shift+Tab');
    expect(await focused(page)).toBe('Pause');
  });

  test('the focus stays among the seats when one is removed', async () => {
    const meeting = await room.earshot.newMeeting();
    await meeting.seat('Goes');
    const page = await open(`/meetings/${meeting.id}`);
    await page.button('Remove Goes').press('Enter');
    await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).press('Enter');
    await shows(page.getByRole('complementary'), 'Nobody is here');
    await expect.poll(() => focused(page), PATIENCE).toBe('Seats and agenda');
  });
});

test('a small phone shows four who knock, and says how many there are', async () => {
  const meeting = await room.earshot.newMeeting({ private: true });
  for (const number of range(7)) await meeting.seat(`Agent ${number}`);
  const page = await open(`/meetings/${meeting.id}`, { viewport: { width: 320, height: 640 }, hasTouch: true });
  const knocks = page.locator('.knocks');
  await shows(knocks, '7 agents are knocking');
  const [list, fourth] = [await knocks.boundingBox(), await page.button('Admit Agent 3').boundingBox()];
  expect(fourth!.y + fourth!.height).toBeLessThan(list!.y + list!.height);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
