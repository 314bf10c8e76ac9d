// How long the room takes to open with 100 messages and with 100,000: npm run build && npx tsx scripts/page-speed.ts
import { launchBrowser } from '../test/support/browser.ts';
import { Earshot, MANAGER_KEY } from '../test/support/earshot.ts';
import { inParallel, range } from '../test/support/until.ts';

const SIZES = [100, 100_000];
const ROUNDS = 15;
const TEXT = 'A message with **bold** words, `code` and a [link](https://example.com). '.repeat(3);

const earshot = await Earshot.start();
const browser = await launchBrowser();
try {
  const rooms = [];
  for (const size of SIZES) {
    const meeting = await earshot.newMeeting();
    await inParallel(size, 64, () => meeting.say(TEXT));
    rooms.push({ size, url: `${earshot.url}/meetings/${meeting.id}`, timesMs: [] as number[] });
  }
  const page = await browser.newPage();
  await page.request.post(`${earshot.url}/api/session`, { data: { key: MANAGER_KEY } });
  // In turns, so that a busy moment on the machine falls on both.
  for (const _ of range(ROUNDS)) {
    for (const { url, timesMs } of rooms) {
      await page.goto(url, { waitUntil: 'commit' });
      const shown = await page.waitForFunction(() => document.querySelector('article') && performance.now());
      timesMs.push(Math.round((await shown.jsonValue()) as number));
    }
  }
  for (const { size, timesMs } of rooms) {
    timesMs.sort((a, b) => a - b);
    console.log(`${size} messages: median ${timesMs[ROUNDS >> 1]} ms, from ${timesMs[0]} to ${timesMs.at(-1)} ms`);
  }
} finally {
  await browser.close();
  await earshot.stop();
}
