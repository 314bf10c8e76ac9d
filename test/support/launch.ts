import { spawnSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from './command.ts';
import { type Env, runCli } from './earshot.ts';
import type { Child } from './processes.ts';
import { until } from './until.ts';

export function stopAfterTest(child: Child) {
  onTestFinished(async () => void (await child.stop()));
  return child;
}

/** `earshot` as a new user has it, with no key or secret given. It ends with the test. */
export const launch = (env: Env) =>
  stopAfterTest(runCli([], { EARSHOT_PORT: '0', EARSHOT_DATA_DIR: scratchFolder(), ...env }));

/** Waits for the greeting, and returns what it says. */
export async function greetingOf(child: Child, timeoutMs = 50_000) {
  await until(() => child.stdout.includes('listening') || !child.running, timeoutMs);
  const url = /listening on (\S+)/.exec(child.stdout)?.[1];
  if (!url) throw new Error(`Earshot did not start: ${child.stderr}`);
  return { child, url, managerKey: /esm_\w+/.exec(child.stdout)?.[0] ?? '' };
}

export const serving = (env: Env) => greetingOf(launch(env));

/** The one line with which a start has to fail. */
export async function refusalOf(env: Env) {
  const child = launch(env);
  expect(await child.exited).toBe(1);
  expect(child.stdout).toBe('');
  expect(child.stderr).toMatch(/^earshot: .+\n$/);
  return child.stderr;
}

/** A process that has ended but has not been reaped still takes signals, so this asks for its state. */
export const isAlive = (pid: number) =>
  /^\s*[^Z\s]/.test(String(spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`]).stdout));
