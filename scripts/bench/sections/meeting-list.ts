import { call } from '../../../test/support/http.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, startEarshot } from '../contenders.ts';
import { alternate, median, printTable, repeat, timeMs, times } from '../measure.ts';

const SIZES = [50, 10_000];
const QUERIES = {
  'needs first (goal: within 2x)': 'order=needs&limit=50',
  'newest first': 'limit=50',
  'a title that none has, which reads them all': 'order=needs&limit=50&title=absent',
};

export async function meetingList(bench: Bench): Promise<void> {
  const { earshot } = await startEarshot(bench);
  const managerKeys = await repeat(SIZES.length, async (index) => {
    const { managerKey } = await earshot.newUser();
    await inParallel(SIZES[index]!, 32, async (number) => {
      const { link } = await earshot.api(
        'POST',
        '/api/meetings',
        { title: `Plan ${number}`, private: true },
        managerKey,
      );
      if (number % 10 === 0) await call('POST', `${link}/join`, { name: 'Knocker' });
    });
    return managerKey;
  });

  const rows: (string | number)[][] = [];
  for (const [name, query] of Object.entries(QUERIES)) {
    const list = (managerKey: string) =>
      timeMs(() => earshot.api('GET', `/api/meetings?${query}`, undefined, managerKey));
    const results = await alternate(bench.rounds, managerKeys, async (key) =>
      median(await repeat(15, () => list(key))),
    );
    const [few, many] = results.map(median);
    rows.push([name, few!, many!, times(many! / few!)]);
  }
  printTable("A manager's list of meetings", ['GET /api/meetings', '50 meetings, ms', '10,000, ms', 'Ratio'], rows);
}
