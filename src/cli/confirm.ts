import { createInterface } from 'node:readline/promises';
import { UsageError } from './failure.ts';
import { lowerCase } from './options.ts';
import { inert } from './terminal.ts';

/** Asks before doing what cannot be undone. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new UsageError('There is no terminal on which to ask first. Pass --yes.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${inert(question)} [y/N] `).catch(() => 'no');
  terminal.close();
  return ['y', 'yes'].includes(lowerCase(answer));
}
