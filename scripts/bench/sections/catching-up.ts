import { inParallel } from '../../../test/support/until.ts';
import { type Bench, startEarshot } from '../contenders.ts';
import { alternate, median, printTable, timeMs } from '../measure.ts';

const BACKLOG = 10_000;

export async function catchingUp(bench: Bench): Promise<void> {
  const { listeners, rounds } = bench;
  const { newRoom } = await startEarshot(bench);
  const turn = async () => {
    const room = await newRoom();
    const seat = await room.seat();
    const texts: string[] = [];
    const heard = Promise.all(
      Array.from({ length: BACKLOG }, () => listeners.hear(async (text) => texts.push(text), 1)),
    );
    await inParallel(BACKLOG, 64, (index) => room.say(texts[index]!));
    const { cursor } = seat.joined;
    return [
      await timeMs(() => seat.subscribe(listeners.urls(1)[0]!, { cursor }).then(() => heard)),
      await timeMs(async () => {
        for (let page = { cursor, hasMore: true }; page.hasMore; ) page = await seat.poll(page.cursor);
      }),
      await timeMs(async () => {
        for (let view = { after: 0, hasMore: true }; view.hasMore; ) view = await seat.read(view.after);
      }),
    ];
  };
  const [results] = await alternate(rounds, [undefined], turn);
  printTable(
    'Catching up on 10,000 events',
    ['By', 'ms'],
    ['webhook, in order', '`events/poll`', '`meeting_read`'].map((by, index) => [
      by,
      median(results!.map((round) => round[index]!)),
    ]),
  );
}
