import { launchBrowser } from '../../../test/support/browser.ts';
import { signedInState } from '../../../test/support/session.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, startEarshot } from '../contenders.ts';
import { alternate, median, printTable, repeat, timeMs, times } from '../measure.ts';

const SIZES = [10, 10_000];
/** Runs in the page, and looks once a frame. Playwright's own waits back off, which would round the time up. */
const UNTIL_DRAWN = `new Promise(function look(done) {
  if (document.querySelector('.meeting-row') && document.querySelector('main h1')) done();
  else requestAnimationFrame(() => look(done));
})`;

/** From asking for the page until its list of meetings and Home are drawn. */
export async function pageOpen(bench: Bench): Promise<void> {
  const { earshot } = await startEarshot(bench);
  const browser = await launchBrowser();
  try {
    const pages = await repeat(SIZES.length, async (index) => {
      const { managerKey } = await earshot.newUser();
      await inParallel(SIZES[index]!, 32, (number) =>
        earshot.api('POST', '/api/meetings', { title: `Plan ${number}` }, managerKey),
      );
      return browser.newPage({ storageState: await signedInState(earshot.url, managerKey) });
    });
    const results = await alternate(bench.rounds, pages, async (page) => {
      const open = async (): Promise<void> => {
        await page.goto(earshot.url, { waitUntil: 'commit' });
        await page.evaluate(UNTIL_DRAWN);
      };
      const ms = median(await repeat(7, () => timeMs(open)));
      // An open page polls, which would count against the other.
      await page.goto('about:blank');
      return ms;
    });
    const [few, many] = results.map(median);
    printTable(
      'Opening the page',
      ['', '10 meetings, ms', '10,000, ms', 'Ratio'],
      [['until the list is drawn (goal: within 1.5x)', few!, many!, times(many! / few!)]],
    );
  } finally {
    await browser.close();
  }
}
