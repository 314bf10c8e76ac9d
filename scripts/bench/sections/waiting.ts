import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Seat, TASKS, textsOf } from '../../../test/support/agent.ts';
import { inParallel } from '../../../test/support/until.ts';
import { type Bench, type Contender, startBaseline, startEarshot } from '../contenders.ts';
import { textOf } from '../listeners.ts';
import { alternate, median, megabytes, printTable, repeat, timeMs, times } from '../measure.ts';

const TEXT = textOf(400);

/** Starts a seat listening. `heard` resolves with the texts that woke it. */
type Listen = (seat: Seat) => Promise<{ heard: Promise<string[]> }>;

const longPoll: Listen = async (seat) => ({ heard: seat.wait(seat.joined.after).then(textsOf) });

const heldTask: Listen = async (seat) => {
  const claude = seat.as({ name: 'claude-code', extensions: [TASKS] });
  const { taskId } = await claude.wait(seat.joined.after);
  return { heard: claude.agent.rpc('tasks/get', { taskId }).then(({ result }) => textsOf(result.structuredContent)) };
};

const stream: Listen = async (seat) => {
  const { body, of, close } = await seat.stream();
  const hear = async () => {
    while (of('event').length === 0) await once(body, 'data');
    setImmediate(close);
    return of('event').map(({ data }) => data.message.text);
  };
  return { heard: hear() };
};

const SAMPLES = 40;

/** The messages come spread evenly over a second, so that they meet a check once a second at every point. */
async function wakeTimes({ newRoom }: Contender, listen: Listen): Promise<number> {
  const waits = await repeat(SAMPLES, async () => {
    const room = await newRoom();
    return { room, seat: await room.seat() };
  });
  const sample = async ({ room, seat }: (typeof waits)[number], index: number) => {
    const { heard } = await listen(seat);
    await sleep(200 + (1000 * index) / SAMPLES);
    return timeMs(async () => {
      const said = room.say(TEXT);
      assert.deepEqual(await heard, [TEXT]);
      said.catch(assert.ifError);
    });
  };
  return median(await Promise.all(waits.map(sample)));
}

export async function waking(bench: Bench): Promise<void> {
  const earshot = await startEarshot(bench);
  const sides: [string, Contender, Listen][] = [
    ['(e), checking once a second', await startBaseline(bench, 'e'), longPoll],
    ['long poll', earshot, longPoll],
    ['held `tasks/get`', earshot, heldTask],
    ['`events/stream`', earshot, stream],
  ];
  const medians = (await alternate(bench.rounds, sides, ([, contender, listen]) => wakeTimes(contender, listen))).map(
    median,
  );
  printTable(
    'Send to a waiting agent',
    ['Listening by', 'Median, ms', 'Lead on (e)', 'Goal'],
    medians.map((ms, index) => [
      sides[index]![0],
      ms,
      ...(index > 0 ? [times(medians[0]! / ms), '50x, under 10 ms'] : ['', '']),
    ]),
  );
}

const MEETINGS = 1000;
const SEATS_EACH = 10;
const IDLE_MS = 10_000;

export async function waiters(bench: Bench): Promise<void> {
  const { earshot, newRoom, info, pids } = await startEarshot(bench);
  const rooms = await inParallel(MEETINGS, 32, async () => {
    const room = await newRoom();
    return { room, seats: await repeat(SEATS_EACH, room.seat) };
  });
  const idleCommands = async () => {
    // A wait is counted as held a moment before its first look is done.
    await sleep(1000);
    const before = await info('total_commands_processed');
    await sleep(IDLE_MS);
    return (await info('total_commands_processed')) - before;
  };
  const commandsAlone = await idleCommands();

  const waits: Promise<string[]>[] = [];
  for (const [index, { seats }] of rooms.entries()) {
    for (const seat of seats) waits.push((await longPoll(seat)).heard);
    if (index % 50 === 49) await earshot.holding('long_poll', waits.length);
  }
  const commandsWaiting = await idleCommands();
  const waitingMegabytes = megabytes(pids[0], 'VmRSS');
  const wakeMs = await timeMs(async () => {
    await inParallel(MEETINGS, 32, (index) => rooms[index]!.room.say(TEXT));
    for (const texts of await Promise.all(waits)) assert.deepEqual(texts, [TEXT]);
  });
  printTable(
    '10,000 agents in long polls on one process',
    ['Measure', 'Figure', 'Goal'],
    [
      ['resident memory while they wait, MB', waitingMegabytes, 'under 1,000'],
      ['at its peak, MB', megabytes(pids[0], 'VmHWM'), 'under 1,000'],
      ['Redis commands in 10 idle seconds, with nobody waiting', commandsAlone, ''],
      ['the same with all waiting', commandsWaiting, 'no more'],
      ['speaking in all 1,000 meetings and answering every wait, ms', wakeMs, ''],
    ],
  );
}
