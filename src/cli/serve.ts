import { type App, startApp } from '../app.ts';
import { createLog } from '../base/log.ts';
import type { Settings } from '../base/settings.ts';
import { atMost } from '../base/time.ts';
import { readSettings } from './settings.ts';

const STOP_WITHIN_MS = 9500;

async function greeting(app: App, { role }: Settings): Promise<string> {
  const { localUrl, publicUrl, firstKeys } = app;
  const lines = [`Earshot is listening on ${localUrl}${role === 'all' ? '' : ` as ${role}`}`];
  if (publicUrl !== localUrl) lines.push(`Links point to ${publicUrl}`);
  // Output that is not a terminal is usually kept in a log, where a way in does not belong.
  if (role !== 'worker' && process.stdout.isTTY)
    lines.push(`Open the page (this address works once): ${localUrl}/#code=${await app.signInCode()}`);
  if (firstKeys?.managerKey) lines.push('', `Manager key (shown only now; keep it): ${firstKeys.managerKey}`);
  if (firstKeys) {
    const command = `claude mcp add --transport http earshot ${localUrl}/mcp --header "Authorization: Bearer ${firstKeys.agentKey}"`;
    lines.push('', 'Connect an agent:', `  ${command}`, '');
  }
  return lines.join('\n');
}

export async function serve(): Promise<void> {
  const settings = readSettings();
  const log = await createLog(settings.logLevel);
  const app = await startApp(settings, log);
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  console.log(await greeting(app, settings));
  log.info({ signal: await signalled }, 'stopping');
  await atMost(STOP_WITHIN_MS, app.stop());
  process.exit(0);
}
