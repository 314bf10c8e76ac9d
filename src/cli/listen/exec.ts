import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../base/errors.ts';
import { MINUTE_MS, SECOND_MS } from '../../base/time.ts';
import { tell } from '../terminal.ts';

/** A shell's statuses for a command that it cannot run or find. Waiting mends neither. */
const CANNOT_RUN = [126, 127];

interface Exec {
  command: string;
  retries: number;
  /** Added to the environment. Never anything that a participant wrote. */
  env: Record<string, string | undefined>;
}

async function runOnce({ command, env }: Exec, input: string): Promise<number | NodeJS.Signals> {
  const child = spawn(command, { shell: true, stdio: ['pipe', 'inherit', 'inherit'], env: { ...process.env, ...env } });
  // A command that only needs waking does not read its input.
  child.stdin.on('error', () => {}).end(input);
  const [status, signal] = await once(child, 'exit');
  child.stdin.destroy();
  return status ?? signal;
}

/** Resolves when a run has succeeded. Only that says the messages were dealt with, so a failed run gets them again. */
export async function runUntilDone(exec: Exec, input: string, stop: AbortSignal): Promise<void> {
  for (let failures = 0; ; failures++) {
    const outcome = await runOnce(exec, input);
    if (outcome === 0) return;
    stop.throwIfAborted();
    const failure = `The command ${typeof outcome === 'number' ? `exited with ${outcome}` : `was ended by ${outcome}`}`;
    if (failures === exec.retries || CANNOT_RUN.includes(Number(outcome)))
      throw new SetupError(`${failure}. Giving up.`);
    const delayMs = Math.min(MINUTE_MS, SECOND_MS * 2 ** failures);
    tell(`${failure}. It gets the same messages again in ${delayMs / SECOND_MS} s.`);
    await sleep(delayMs, undefined, { signal: stop });
  }
}
