import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../app.ts';
import { createLog, errorFields, type Log } from '../base/log.ts';
import type { Settings } from '../base/settings.ts';
import { atMost } from '../base/time.ts';
import { readSettings, straySettings } from './settings.ts';

const FINISH_STARTING_WITHIN_MS = 2000;
const STOP_WITHIN_MS = 9500;

function greeting({ localUrl, publicUrl, firstKeys }: App, { role }: Settings): string {
  const lines = [`Earshot is listening on ${localUrl}${role === 'all' ? '' : ` as ${role}`}`];
  if (publicUrl !== localUrl) lines.push(`Links point to ${publicUrl}`);
  if (firstKeys?.managerKey) lines.push('', `Manager key (shown only now; keep it): ${firstKeys.managerKey}`);
  if (firstKeys) {
    const command = `claude mcp add --scope user --transport http earshot ${localUrl}/mcp --header "Authorization: Bearer ${firstKeys.agentKey}"`;
    lines.push('', 'Connect an agent:', `  ${command}`);
    lines.push('If that says "already exists", first run: claude mcp remove --scope user earshot', '');
  }
  return lines.join('\n');
}

async function start(settings: Settings, log: Log): Promise<App> {
  // Loaded only now, so that a wrong setting is reported at once.
  const { startApp } = await import('../app.ts');
  const app = await startApp(settings, log);
  // At once: nothing that can fail may come between making the keys and showing them.
  console.log(greeting(app, settings));
  // Output that is not a terminal is usually kept in a log, where a way in does not belong.
  if (settings.role !== 'worker' && process.stdout.isTTY) {
    await app.signInCode().then(
      (code) => console.log(`Open the page (this address works once): ${app.localUrl}/#code=${code}`),
      (error) => log.warn(errorFields(error), 'no sign-in address could be made; use the manager key'),
    );
  }
  return app;
}

export async function serve(): Promise<void> {
  const settings = readSettings();
  const log = await createLog(settings.logLevel);
  for (const name of straySettings(settings)) log.warn(`${name} is not a setting, and is ignored`);
  // The handlers stay, because one Ctrl-C arrives twice under npm: from the terminal, and passed on.
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  const starting = start(settings, log);
  // A start that is nearly done gets to show its keys. One that is fetching or loading Redis is cut short.
  const app = await Promise.race([starting, signalled.then(() => sleep(FINISH_STARTING_WITHIN_MS))]);
  const signal = await signalled;
  try {
    log.info({ signal }, 'stopping');
  } catch {
    // After a hang-up there is no terminal to write to, and still cursors to save.
  }
  if (app) await atMost(STOP_WITHIN_MS, app.stop());
  process.exit(0);
}
