import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Longer than Earshot holds back a cursor save, so that a round pays for all that it caused. */
const SETTLE_MS = 700;
const MICROSECONDS_PER_TICK = 10_000;

/** User and system time of these processes and of their children that have ended. Linux only. */
function cpuMicroseconds(pids: number[]): number {
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 15),
  );
  return ticks.reduce((sum, field) => sum + Number(field), 0) * MICROSECONDS_PER_TICK;
}

/** `VmRSS` is resident memory now, and `VmHWM` its peak. */
export function megabytes(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

/** Microseconds of CPU for each of the `count` things that `work` does. */
export async function cpuPer(pids: number[], count: number, work: () => Promise<unknown>): Promise<number> {
  const before = cpuMicroseconds(pids);
  await work();
  await sleep(SETTLE_MS);
  return (cpuMicroseconds(pids) - before) / count;
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.floor((samples.length - 1) * share)]!;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export async function repeat<T>(times: number, work: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let index = 0; index < times; index++) results.push(await work(index));
  return results;
}

/** Gives each side a warm-up, then a turn in every round. Returns each side's results. */
export async function alternate<Side, Result>(
  rounds: number,
  sides: Side[],
  turn: (side: Side) => Promise<Result>,
): Promise<Result[][]> {
  const [, ...counted] = await repeat(rounds + 1, () => repeat(sides.length, (index) => turn(sides[index]!)));
  return sides.map((_, index) => counted.map((round) => round[index]!));
}

export const times = (ratio: number): string => `${figure(ratio)}x`;
const figure = (value: number): string => Number(value.toPrecision(3)).toLocaleString('en-US');

export function printTable(title: string, header: string[], rows: (string | number)[][]): void {
  const lines = [header, header.map(() => '---'), ...rows].map(
    (cells) => `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`,
  );
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}
