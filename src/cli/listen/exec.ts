import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SetupError } from '../../base/errors.ts';
import { LockableFolder } from '../../base/lockable-folder.ts';
import { tell } from '../terminal.ts';
import { RunFailed } from './retry.ts';

/** A shell's statuses for a command that it cannot run or find. Waiting mends neither. */
const CANNOT_RUN = [126, 127];

/**
 * An outer shell holds the lock as descriptor 3 for just as long as the command runs, even if the listener is killed.
 * It outlasts the signals that a command may survive. The command does not get the descriptor, or a daemon that it
 * starts would keep the lock. The last line keeps the shell from replacing itself with the command.
 */
const HOLDING_THE_LOCK = `trap : HUP INT QUIT TERM
/bin/sh -c "$1" 3>&-
exit $?`;

export interface Exec {
  command: string;
  /** Added to the environment. Never anything that a participant wrote. */
  env: Record<string, string | undefined>;
  /** Runs that share this folder never overlap. */
  lockFolder: string;
}

async function runHolding(lock: number, { command, env }: Exec, input: string): Promise<void> {
  const child = spawn('/bin/sh', ['-c', HOLDING_THE_LOCK, 'sh', command], {
    stdio: ['pipe', 'inherit', 'inherit', lock],
    env: { ...process.env, ...env },
  });
  // A command that only needs waking does not read its input.
  child.stdin?.on('error', () => {}).end(input);
  const [status, signal] = await once(child, 'exit');
  child.stdin?.destroy();
  if (status === 0) return;
  // With the outer shell gone the command may still be running, so a repeat could overlap it.
  if (signal) throw new SetupError(`The command's shell was ended by ${signal}. Giving up.`);
  if (CANNOT_RUN.includes(status)) throw new SetupError(`The command exited with ${status}. Giving up.`);
  throw new RunFailed(`The command exited with ${status}`);
}

export async function runCommand(exec: Exec, input: string, stop: AbortSignal): Promise<void> {
  const folder = new LockableFolder(exec.lockFolder, 'the lock for --exec');
  try {
    if (!(await folder.tryLock())) {
      tell("Another listener's run of the command is still going. Waiting for it to end.");
      await folder.waitForLock(stop);
    }
    await runHolding(folder.descriptor, exec, input);
  } finally {
    folder.release();
  }
}
