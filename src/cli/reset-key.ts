import { existsSync } from 'node:fs';
import { Tokens } from '../auth/tokens.ts';
import { FIRST_USER, Users } from '../auth/users.ts';
import { SetupError } from '../base/errors.ts';
import { createLog } from '../base/log.ts';
import { Teardown } from '../base/teardown.ts';
import { openStore } from '../redis/store.ts';
import { pickNamed } from './named.ts';
import { readSettings } from './settings.ts';
import { jsonLine, print, tell, write } from './terminal.ts';

/** Goes to the store itself: being able to open it is the proof that a lost key can no longer give. */
export async function resetKey(user: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const settings = readSettings();
  const place = settings.redisUrl ? 'the Redis at EARSHOT_REDIS_URL' : `${settings.dataDir} (EARSHOT_DATA_DIR)`;
  const neverStarted = new SetupError(`Earshot has never run on ${place}. Use the server's own settings.`);
  if (!settings.redisUrl && !existsSync(settings.dataDir)) throw neverStarted;

  const log = await createLog('warn');
  const teardown = new Teardown(log);
  try {
    const store = await openStore(settings, log, teardown, { share: true });
    const users = new Users(store.redis, new Tokens(store));
    const everyone = await users.list();
    if (everyone.length === 0) throw neverStarted;
    const { id, name } = pickNamed(everyone, user ?? FIRST_USER, 'user');
    const managerKey = await users.replaceKey(id);
    await (json ? write(jsonLine({ id, name, managerKey })) : print(managerKey));
    tell(`That is the new manager key of ${name}, shown only now. The old one and its sign-ins no longer work.`);
    if (id === FIRST_USER && settings.managerKey)
      tell("EARSHOT_MANAGER_KEY is set. Change it too: the server's next start makes that the key again.");
  } finally {
    await teardown.run();
  }
}
