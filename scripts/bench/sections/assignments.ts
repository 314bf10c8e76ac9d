import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Seat, TASKS } from '../../../test/support/agent.ts';
import { inParallel } from '../../../test/support/until.ts';
import { assign, work } from '../../../test/support/work.ts';
import { type Bench, type OurContender, startEarshot } from '../contenders.ts';
import { textOf } from '../listeners.ts';
import { alternate, median, printTable, repeat, timeMs, times } from '../measure.ts';

const TEXT = textOf(400);
const SAMPLES = 30;
const FINISHED = 1000;
const QUIET = 100;
const IDLE_MS = 4000;
/** Long enough for a request to have reached its hold. */
const HOLD_STARTS_MS = 20;

const asClaude = (seat: Seat): Seat => seat.as({ name: 'claude-code', extensions: [TASKS] });

async function newPair({ newRoom }: OurContender) {
  const room = await newRoom();
  const [asker, owner] = [await room.seat(), await room.seat()];
  return { ...room, asker, owner, head: async (): Promise<number> => (await room.api('GET')).head };
}

type Pair = Awaited<ReturnType<typeof newPair>>;

/** Starts the asker listening, and returns what wakes it. */
type Setup = (pair: Pair) => Promise<{ heard: Promise<unknown>; wake(): Promise<unknown> }>;

async function claim({ asker, owner }: Pick<Pair, 'asker' | 'owner'>, wait = false) {
  const { taskId } = await assign(asker, 'Job', { wait });
  const number = Number(taskId.split('_').at(-1));
  await work(owner, number, 'claim');
  return { taskId, wake: () => work(owner, number, 'complete', TEXT) };
}

const WAKINGS: Record<string, [message: Setup, result: Setup]> = {
  'long poll': [
    async ({ asker, owner, head }) => ({ heard: asker.wait(await head()), wake: () => owner.send(TEXT) }),
    async (pair) => ({ ...(await claim(pair)), heard: pair.asker.wait(await pair.head()) }),
  ],
  'held `tasks/get`': [
    async ({ asker, owner, head }) => {
      const claude = asClaude(asker);
      const { taskId } = await claude.wait(await head());
      return { heard: claude.agent.rpc('tasks/get', { taskId }), wake: () => owner.send(TEXT) };
    },
    async ({ asker, owner }) => {
      const claude = asClaude(asker);
      const { taskId, wake } = await claim({ asker: claude, owner }, true);
      return { heard: claude.agent.rpc('tasks/get', { taskId }), wake };
    },
  ],
};

async function wakeMs(pair: Pair, setup: Setup): Promise<number> {
  const { heard, wake } = await setup(pair);
  await sleep(HOLD_STARTS_MS);
  let woke: Promise<unknown> | undefined;
  const ms = await timeMs(() => {
    woke = wake();
    return heard;
  });
  await woke;
  assert(JSON.stringify(await heard).includes(JSON.stringify(TEXT).slice(1, -1)));
  return ms;
}

/** Both kinds of meeting end with the same messages, so that their views are the same size. */
async function pairWithFinished(earshot: OurContender, count: number): Promise<Pair> {
  const pair = await newPair(earshot);
  await inParallel(count, 16, async () => (await claim(pair)).wake());
  await repeat(20, () => pair.owner.send(TEXT));
  return pair;
}

const CALLS: Record<string, (pair: Pair, head: number) => Promise<unknown>> = {
  "the owner's join": ({ owner, link }) => owner.agent.join(link, 'Again', { seat: owner.id }),
  "the asker's join": ({ asker, link }) => asker.agent.join(link, 'Again', { seat: asker.id }),
  'view of 20 messages': ({ asker }, head) => asker.wait(head - 20),
};

export async function assignments(bench: Bench): Promise<void> {
  const earshot = await startEarshot(bench);
  const compare = async <Side>(name: string, sides: Side[], sample: (side: Side) => Promise<number>) => {
    const turn = async (side: Side) => median(await repeat(SAMPLES, () => sample(side)));
    const [base, ours] = (await alternate(bench.rounds, sides, turn)).map(median);
    return [name, base!, ours!, times(ours! / base!)];
  };

  const pair = await newPair(earshot);
  const wakings = [];
  for (const [name, setups] of Object.entries(WAKINGS))
    wakings.push(await compare(name, setups, (setup) => wakeMs(pair, setup)));
  printTable(
    'From `complete` to the asker (goal: within 2x)',
    ['Listening by', 'A message, ms', 'A result, ms', 'Ratio'],
    wakings,
  );

  const pairs = [await pairWithFinished(earshot, 0), await pairWithFinished(earshot, FINISHED)];
  const sides = await Promise.all(pairs.map(async (each) => [each, await each.head()] as const));
  const calls = [];
  for (const [name, call] of Object.entries(CALLS)) {
    for (const [each, head] of sides) await Promise.all([each.asker.read(head), each.owner.read(head)]);
    calls.push(await compare(name, sides, (side) => timeMs(() => call(...side))));
  }
  printTable('Finished assignments (goal: within 1.5x)', ['Call', 'None, ms', '1,000, ms', 'Ratio'], calls);

  const idleCommands = async () => {
    const before = await earshot.info('total_commands_processed');
    await sleep(IDLE_MS);
    return (await earshot.info('total_commands_processed')) - before;
  };
  const without = await idleCommands();
  await repeat(QUIET, () => claim(pair));
  printTable(
    'Redis commands in 4 idle seconds (goal: no more)',
    ['No unfinished assignment', '100 being worked on'],
    [[without, await idleCommands()]],
  );
}
