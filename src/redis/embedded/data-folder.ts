import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../../base/errors.ts';
import { randomId } from '../../base/ids.ts';
import { inFolder, isListening, LockableFolder } from '../../base/lockable-folder.ts';

const SETTING = 'EARSHOT_DATA_DIR';

export const SHORTEST_SECRET = 32;

export const answers = (socketPath: string): Promise<boolean> => isListening(socketPath, SETTING);

/** The folder's secret, made on first use. Processes that start together all get the same one. */
export function secretIn(folder: string): string {
  return inFolder(folder, SETTING, () => {
    const file = join(folder, 'secret');
    if (!existsSync(file)) {
      const draft = `${file}-${randomId(8)}`;
      writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
      try {
        linkSync(draft, file);
      } catch (error) {
        if (errnoOf(error) !== 'EEXIST') throw error;
      } finally {
        rmSync(draft);
      }
    }
    const secret = readFileSync(file, 'utf8').trim();
    if (secret.length < SHORTEST_SECRET) throw new Error('its file "secret" is cut short; restore it from a backup');
    return secret;
  });
}

/** The private part of the data folder, with the embedded Redis's files and the sockets. */
export class RedisFolder extends LockableFolder {
  constructor(dataDir: string) {
    super(join(dataDir, 'redis'), SETTING);
  }
}
