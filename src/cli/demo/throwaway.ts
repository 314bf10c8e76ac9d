import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ServerReport } from './server.ts';

/** An Earshot with its own folder and port and none of the user's settings, which trusts one receiver. */
export class Throwaway {
  private readonly folder = mkdtempSync(join(tmpdir(), 'earshot-demo-'));
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(receiverOrigin: string, receiverCertificate: string) {
    const certificateFile = join(this.folder, 'receiver.pem');
    writeFileSync(certificateFile, receiverCertificate);
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('EARSHOT_'))),
      EARSHOT_PORT: '0',
      EARSHOT_DATA_DIR: this.folder,
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: receiverOrigin,
      NODE_EXTRA_CA_CERTS: certificateFile,
    };
    // Detached, so that Ctrl-C leaves it alive to stop its Redis and remove its folder.
    this.child = fork(new URL('server.js', import.meta.url), { env, detached: true });
    this.exited = once(this.child, 'exit');
  }

  async ready(): Promise<Exclude<ServerReport, { failure: string }>> {
    const report: ServerReport = await Promise.race([
      once(this.child, 'message').then(([message]) => message),
      this.exited.then(() => ({ failure: 'Its server stopped.' })),
    ]);
    if ('failure' in report) throw new Error(report.failure);
    return report;
  }

  async stop(): Promise<void> {
    if (this.child.connected) this.child.disconnect();
    await this.exited;
    rmSync(this.folder, { recursive: true, force: true });
  }
}
