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

export type FilledRoom = Awaited<ReturnType<typeof filledRoom>>;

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

export async function longMeeting(bench: Bench): Promise<void> {
  const earshot = await startEarshot(bench);
  // A full log lets nobody in, so the long one stops one short.
  const rooms = [await filledRoom(earshot, 100), await filledRoom(earshot, 99_999)];
  const rows = [];
  // Joining comes last, because it adds entries to both logs.
  for (const [name, work] of Object.entries(WORK).reverse()) {
    const [short, long] = (
      await alternate(bench.rounds, rooms, async (room) => median(await repeat(30, () => work(room))))
    ).map(median);
    rows.unshift([name, short!, long!, times(long! / short!)]);
  }
  printTable('A long meeting (goal: within 1.5x)', ['Call', '100 messages, ms', '100,000, ms', 'Ratio'], rows);
}
