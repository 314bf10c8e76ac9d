import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A child process whose output is kept. */
export class Child {
  stdout = '';
  stderr = '';
  readonly process: ChildProcess;
  readonly exited: Promise<number | null>;

  constructor(command: string, args: string[], options: { env?: NodeJS.ProcessEnv; cwd?: string } = {}) {
    this.process = spawn(command, args, { ...options, stdio: 'pipe' });
    this.process.stdout!.setEncoding('utf8').on('data', (text) => {
      this.stdout += text;
    });
    this.process.stderr!.setEncoding('utf8').on('data', (text) => {
      this.stderr += text;
    });
    this.exited = once(this.process, 'close').then(([code]) => code);
  }

  get running() {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.process.kill(signal);
    this.process.kill('SIGCONT');
    return this.exited;
  }
}

export const newFolder = () => mkdtempSync(join(tmpdir(), 'earshot-test-'));
export const removeFolder = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

/** A free port below the range that outgoing connections take theirs from, so that it stays free across a restart. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(10_000 + Math.floor(Math.random() * 20_000), '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch {
    return freePort();
  }
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
