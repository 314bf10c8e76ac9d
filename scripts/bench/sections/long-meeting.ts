import { launchBrowser } from '../../../test/support/browser.ts';
import { signedInState } from '../../../test/support/session.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, type OurContender, startEarshot } from '../contenders.ts';
import { textOf } from '../listeners.ts';
import { alternate, median, printTable, repeat, timeMs, times } from '../measure.ts';

/** A meeting with so many messages, and a seat that was there from the start and has read none. */
export async function filledRoom({ newRoom }: OurContender, messages: number) {
  const room = await newRoom();
  const [seat, speaker] = [await room.seat(), await room.seat()];
  await inParallel(messages, 64, () => speaker.send(textOf(400)));
  return { ...room, early: seat, speaker, head: (await room.api('GET')).head as number };
}

type FilledRoom = Awaited<ReturnType<typeof filledRoom>>;

const WORK: Record<string, (room: FilledRoom) => Promise<number>> = {
  async join({ link, early }) {
    let seat: Awaited<ReturnType<typeof early.agent.join>> | undefined;
    const ms = await timeMs(async () => {
      seat = await early.agent.join(link, 'Newcomer');
    });
    await seat!.leave();
    return ms;
  },
  'read from the middle': ({ early, head }) => timeMs(() => early.read(Math.floor(head / 2) - 30)),
  'wait, with 20 new': ({ early, head }) => timeMs(() => early.wait(head - 20)),
  'wait for a mention, from the start': ({ early }) =>
    timeMs(() => early.wait(0, { only: 'mentions', timeoutSeconds: 0 })),
};

/** From asking for the room to its first message on screen. */
async function openingTimes(url: string, rooms: FilledRoom[], rounds: number): Promise<number[][]> {
  const browser = await launchBrowser();
  const page = await browser.newPage({ storageState: await signedInState(url) });
  const open = async ({ id }: FilledRoom) => {
    await page.goto(`${url}/meetings/${id}`, { waitUntil: 'commit' });
    const shown = await page.waitForFunction(() => document.querySelector('article') && performance.now());
    return (await shown.jsonValue()) as number;
  };
  return alternate(rounds, rooms, async (room) => median(await repeat(3, () => open(room)))).finally(() =>
    browser.close(),
  );
}

export async function longMeeting(bench: Bench): Promise<void> {
  const earshot = await startEarshot(bench);
  // A full log lets nobody in, so the long one stops one short.
  const rooms = [await filledRoom(earshot, 100), await filledRoom(earshot, 99_999)];
  const row = (name: string, results: number[][]) => {
    const [short, long] = results.map(median);
    return [name, short!, long!, times(long! / short!)];
  };
  const rows = [row('opening the page in Chromium', await openingTimes(earshot.earshot.url, rooms, bench.rounds))];
  // Joining comes last, because it adds entries to both logs.
  for (const [name, work] of Object.entries(WORK).reverse()) {
    rows.unshift(
      row(name, await alternate(bench.rounds, rooms, async (room) => median(await repeat(30, () => work(room))))),
    );
  }
  printTable('A long meeting (goal: within 1.5x)', ['Call', '100 messages, ms', '100,000, ms', 'Ratio'], rows);
}
