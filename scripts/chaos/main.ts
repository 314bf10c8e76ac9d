import { writeFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { Command, InvalidArgumentError, Option } from 'commander';
import { check } from './checker.ts';
import { FAULTS } from './faults.ts';
import type { Round } from './history.ts';
import { MUTANTS } from './mutants.ts';
import { type Plan, runChaos } from './run.ts';

const SHOWN_PER_RULE = 5;

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

const options = new Command('npm run chaos --')
  .description('Strikes a deployment with faults while meetings go on, then checks the webhook promises.')
  .option('--seed <text>', 'decides the faults, the talk and how endpoints fail', '1')
  .option('--faults <count>', 'the least number of faults', count, 12)
  .option('--deliveries <count>', 'the least number of deliveries', count, 0)
  .option('--meetings <count>', 'each has five subscriptions', count, 40)
  .addOption(new Option('--only <faults...>', 'strike with these, in order').choices(FAULTS.map(({ name }) => name)))
  .addOption(new Option('--without <safeguard>', 'take it out of a copy of the build').choices(Object.keys(MUTANTS)))
  .option('--history <file>', 'write all that was observed, as JSON')
  .parse()
  .opts<Plan & { history?: string }>();

const onRound = ({ faults, struckAt, caughtUpAt }: Round): void =>
  console.log(`${faults.join(' + ')}: mended and caught up after ${seconds(caughtUpAt - struckAt)}`);

// A worker that is frozen at that moment would otherwise stay so for good.
const interrupted = new Promise<never>((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error('Interrupted.')));
});

const history = await runChaos({ ...options, onRound, interrupted });
if (options.history) writeFileSync(options.history, JSON.stringify(history));
const { violations, deliveries, quietDeliveries, repeats, waitsMs } = check(history);

console.log(`\nSeed ${options.seed}${options.without ? `, without the ${options.without}` : ''}`);
console.table({
  subscriptions: history.subscribers.length,
  'messages accepted': history.accepted.flat().length,
  deliveries,
  'of them in quiet periods': quietDeliveries,
  'failed attempts': history.subscribers.flatMap(({ arrivals }) => arrivals).filter(({ answer }) => answer !== 'taken')
    .length,
  repeats,
  faults: history.rounds.flatMap(({ faults }) => faults).length,
  'longest wait': seconds(Math.max(0, ...waitsMs)),
  'load average': Math.round(loadavg()[1]),
  violations: violations.length,
});
for (const rule of new Set(violations.map(({ rule }) => rule))) {
  const broken = violations.filter((violation) => violation.rule === rule);
  console.log(`${rule}: ${broken.length}`);
  for (const { detail } of broken.slice(0, SHOWN_PER_RULE)) console.log(`  ${detail}`);
}
process.exitCode = violations.length > 0 ? 1 : 0;
