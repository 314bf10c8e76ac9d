import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from '../support/command.ts';
import { Child } from '../support/processes.ts';

/** A client takes these for its user's own words, so they are fixed. */
export const WAKE = 'There are new messages in the Earshot meeting. Call meeting_read.';

export const INSTALLED = fileURLToPath(new URL('installed/node_modules/', import.meta.url));

/** An empty home and environment, with the pinned clients and their Node on PATH. */
export class Workstation {
  readonly home = scratchFolder();
  readonly env: NodeJS.ProcessEnv;

  constructor(env = {}) {
    this.env = { HOME: this.home, PATH: `${INSTALLED}.bin:/usr/bin:/bin`, NO_COLOR: '1', ...env };
  }

  write(path: string, text: string) {
    const file = join(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  /** `npx` then runs the pinned copy, and needs no registry. */
  letNpxFindClients() {
    symlinkSync(INSTALLED, join(this.home, 'node_modules'));
  }

  start(command: string, ...args: string[]) {
    const child = new Child(command, args, { env: this.env, cwd: this.home });
    onTestFinished(async ({ task }) => {
      // Codex's daemon goes at the second signal when it is in the middle of a turn.
      const again = setInterval(() => child.stop(), 2000);
      await child.stop();
      clearInterval(again);
      if (task.result?.state === 'fail') console.error(`${command}:\n${child.stdout.slice(-4000)}\n${child.stderr}`);
    });
    return child;
  }

  /** Runs a command that has to succeed, and returns its output. */
  async run(command: string, ...args: string[]) {
    const child = this.start(command, ...args);
    child.process.stdin!.end();
    expect(await child.exited, child.stderr).toBe(0);
    return child.stdout;
  }
}
