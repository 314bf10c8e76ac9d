import { expect, onTestFinished } from 'vitest';
import { type Env, runCli } from './earshot.ts';
import { newFolder, removeFolder } from './processes.ts';

/** Starts the built command, and stops it with the test. */
export function start(args: string[], env?: Env) {
  const child = runCli(args, env);
  onTestFinished(async () => void (await child.stop('SIGKILL')));
  return child;
}

/** Runs the built command to its end. */
export async function run(args: string[], env?: Env, input = '') {
  const child = start(args, env);
  child.process.stdin!.on('error', () => {}).end(input);
  return { code: await child.exited, stdout: child.stdout, stderr: child.stderr };
}

/** What `run` gives for a failure: one line that says why, and no output. */
export const failure = (code: number, why: string) => ({
  code,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^earshot: .*${why}.*\n$`)),
});

/** The whole lines so far. */
export const jsonLines = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export function scratchFolder() {
  const folder = newFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** Text with which a participant might try to drive a terminal. */
export const TERMINAL_TRICKS = 'a\u001b[2Jb\u001b]0;title\u0007c\u009b31md\re\u007ff\u202eg\u2028h';
export const CONTROLS = /[^\P{Cc}\n]|[\u202e\u2028]/u;
