import assert from 'node:assert/strict';
import { Earshot } from '../../../test/support/earshot.ts';
import { releasedCli } from '../../../test/support/released.ts';
import { inParallel } from '../../../test/support/until.ts';
import { textOf } from '../listeners.ts';
import { printTable, timeMs, times } from '../measure.ts';

const MEETINGS = 2000;
const MESSAGES = 1_000_000;

/** The released Earshot writes a million messages. The start that migrates them is timed against plain starts. */
export async function migration(): Promise<void> {
  const released = await releasedCli();
  const earshot = await Earshot.start({}, released);
  try {
    const meetings = await inParallel(MEETINGS, 32, () => earshot.newMeeting());
    await inParallel(MESSAGES, 256, async (index) => void (await meetings[index % MEETINGS]!.say(textOf(400))));
    const timeStart = async (cli?: string) => {
      await earshot.child.stop();
      return timeMs(() => earshot.restart({}, cli));
    };
    const before = await timeStart(released);
    const migrating = await timeStart();
    const stepMs = Number(/"durationMs":(\d+),"msg":"migrated the store"/.exec(earshot.child.stderr)![1]);
    const after = await timeStart();
    const { meetings: listed } = await earshot.api('GET', '/api/meetings');
    assert.equal(
      listed.reduce((sum, { messageCount }) => sum + messageCount, 0),
      MESSAGES,
    );
    const rows = Object.entries({
      'the released Earshot starts': before,
      'this one starts, keeps a copy and migrates': migrating,
      'of that, moving the keys': stepMs,
      'this one starts again': after,
    });
    printTable(
      'Migrating a million messages in 2,000 meetings (one round)',
      ['Work', 'ms', 'Ratio'],
      rows.map(([name, ms]) => [name, ms, times(ms / before)]),
    );
  } finally {
    await earshot.stop();
  }
}
