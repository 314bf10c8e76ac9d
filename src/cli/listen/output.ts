import { createHash } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jsonLine, write } from '../terminal.ts';
import type { ListenOptions } from './command.ts';
import { type Exec, runCommand } from './exec.ts';
import type { Heard } from './hearing.ts';
import { untilDone } from './retry.ts';

/** Resolves when the messages have been dealt with. */
export type Output = (batch: Heard[]) => Promise<void>;

/** Without a state file, a listener is known by what it was started with. */
export function runLockFor(target: string, { name, exec }: ListenOptions): string {
  const identity = JSON.stringify([process.getuid?.(), target, name, exec]);
  return join(tmpdir(), `earshot-run-${createHash('sha256').update(identity).digest('hex').slice(0, 32)}`);
}

/** Where messages go: to a command, to Codex, or to standard output. */
export async function outputFor(
  { exec: command, codex: thread, retries }: ListenOptions,
  forCommand: Omit<Exec, 'command'>,
  stop: AbortSignal,
): Promise<Output> {
  const linesOf = (batch: Heard[]): string => batch.map(jsonLine).join('');
  if (command)
    return (batch) => untilDone(() => runCommand({ command, ...forCommand }, linesOf(batch), stop), retries, stop);
  if (!thread) return (batch) => write(linesOf(batch));
  const { wakeCodex } = await import('./codex.ts');
  return (batch) => untilDone(() => wakeCodex(thread, batch, stop), retries, stop);
}
