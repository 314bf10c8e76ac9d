// The tools, routes and commands that the other sections leave out, each on a small and a large input.
import type { Bench } from '../../contenders.ts';
import { alternate, median, printTable, repeat, timeMs } from '../../measure.ts';
import { CONVERSATION, WORK } from './agents.ts';
import { BY_LINK } from './by-link.ts';
import { COMMAND_LINE } from './command-line.ts';
import { ENDING_AN_INBOX, INBOX, OPENING_AN_INBOX, STEERING } from './inbox.ts';
import { MANAGING, WHOLESALE } from './manager.ts';
import { type Calls, newWorld, type Size, type Timed, type World } from './world.ts';

const SMALL: Size = { messages: 100, subscribers: 1, meetings: 1, assignments: 1 };
/** Under the limits, with room for what the calls add. Four more seats than the subscribers' are taken. */
const LARGE: Size = { messages: 90_000, subscribers: 195, meetings: 9000, assignments: 500 };

/** In the order that they need. What can happen only once has no warm-up and no rounds. */
const GROUPS: [title: string, calls: Calls, eachRound: number | 'once'][] = [
  ['conversation by MCP', CONVERSATION, 5],
  ['notes and assignments by MCP', WORK, 5],
  ['guests and sources', BY_LINK, 5],
  ["the manager's API", MANAGING, 5],
  ["the manager's API, over everything", WHOLESALE, 1],
  ['opening an inbox, timed once', OPENING_AN_INBOX, 'once'],
  ['an inbox', INBOX, 5],
  ['attempts, replay and skip', STEERING, 3],
  ['the command line', COMMAND_LINE, 1],
  ['ending an inbox, timed once', ENDING_AN_INBOX, 'once'],
];

const describe = ({ messages, assignments, subscribers, meetings }: Size): string =>
  Object.entries({ messages, assignments, seats: subscribers + 4, meetings })
    .map(([what, count]) => `${what} ${count.toLocaleString('en-US')}`)
    .join(', ');

async function timeCall(call: Calls[string], world: World): Promise<number> {
  let partMs: number | undefined;
  const timed: Timed = async (part) => {
    const startedAt = performance.now();
    const result = await part();
    partMs = performance.now() - startedAt;
    return result;
  };
  const wholeMs = await timeMs(() => call(world, timed));
  return partMs ?? wholeMs;
}

export async function calls(bench: Bench): Promise<void> {
  const worlds = [await newWorld(bench, SMALL), await newWorld(bench, LARGE)];
  console.log(`\nAt the start, small is: ${describe(SMALL)}. Large is: ${describe(LARGE)}.`);

  async function measure(call: Calls[string], eachRound: number | 'once'): Promise<number[]> {
    if (eachRound === 'once') return repeat(worlds.length, (index) => timeCall(call, worlds[index]!));
    const turn = async (world: World) => median(await repeat(eachRound, () => timeCall(call, world)));
    return (await alternate(bench.rounds, worlds, turn)).map(median);
  }

  for (const [title, group, eachRound] of GROUPS) {
    const rows = [];
    for (const [name, call] of Object.entries(group)) rows.push([name, ...(await measure(call, eachRound))]);
    printTable(`Calls: ${title}`, ['Call', 'Small, ms', 'Large, ms'], rows);
  }
}
