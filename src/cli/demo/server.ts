// The demo's Earshot. It is a process of its own because Node reads NODE_EXTRA_CA_CERTS only at start.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { startApp } from '../../app.ts';
import { messageOf } from '../../base/errors.ts';
import { createLog } from '../../base/log.ts';
import { readSettings } from '../settings.ts';

export type ServerReport = { url: string; managerKey: string; agentKey: string } | { failure: string };

// The channel to the demo closes however that ends, even by `kill -9`.
const demoEnded = process.connected && once(process, 'disconnect');
const report = (news: ServerReport): unknown => process.send?.(news, () => {});

const settings = readSettings();
const log = await createLog('warn');
const app = await startApp(settings, log).catch((error) => void report({ failure: messageOf(error) }));
// A first start may have to fetch Redis, which is worth a word. The failures that follow are staged.
log.level = 'error';
if (app)
  report({ url: app.localUrl, managerKey: app.firstKeys?.managerKey ?? '', agentKey: app.firstKeys?.agentKey ?? '' });

await demoEnded;
await app?.stop();
rmSync(settings.dataDir, { recursive: true, force: true });
process.exit(0);
