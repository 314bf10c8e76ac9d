import { readFileSync } from 'node:fs';
import type { Writable } from 'node:stream';
import type { Redis } from 'ioredis';
import { LIMITS } from '../base/limits.ts';
import type { Connection } from './connection.ts';
import { MEETING_PARTS, SHARD_PARTS } from './keys.ts';

export type Script<Reply> = (key: string, ...args: (string | number)[]) => Promise<Reply>;

function keyExpression(name: string): string {
  if (name in MEETING_PARTS) return `(MEETING .. '${MEETING_PARTS[name as keyof typeof MEETING_PARTS]}')`;
  if (name in SHARD_PARTS) return `(SHARD .. '${SHARD_PARTS[name as keyof typeof SHARD_PARTS]}')`;
  throw new Error(`Lua names an unknown key: ${name}`);
}

function withIncludes(file: URL, seen: Set<string>): string {
  if (seen.has(file.href)) return '';
  seen.add(file.href);
  return readFileSync(file, 'utf8').replace(/^--#include (\S+)/gm, (_, path) =>
    withIncludes(new URL(path, file), seen),
  );
}

/**
 * Loads a `.lua` file that takes one key. `--#include path` pulls in another file once, and `KEY.name` and
 * `LIMIT.name` stand for the definitions in `keys.ts` and `limits.ts`.
 */
export function loadScript<Reply>(redis: Connection, file: URL): Script<Reply> {
  const lua = withIncludes(file, new Set())
    .replace(/\bKEY\.(\w+)/g, (_, name) => keyExpression(name))
    .replace(/\bLIMIT\.(\w+)/g, (_, name) => LIMITS[name as keyof typeof LIMITS].toString());
  const command = file.pathname.split('/').slice(-3).join('/');
  redis.defineCommand(command, { numberOfKeys: redis.isCluster ? 2 : 1, lua });
  const run = (Reflect.get(redis, command) as Script<Reply>).bind(redis);
  // While a slot moves, a script would find only some of its keys and fail halfway. A second key that never exists
  // makes both nodes refuse it whole, with TRYAGAIN, until the move is over.
  if (redis.isCluster) return (key, ...args) => run(key, absentKeyBeside(key), ...args);
  return (...args) => {
    writeAtEndOfTurn((redis as Redis).stream);
    return run(...args);
  };
}

const absentKeyBeside = (key: string): string => (key.includes('{') ? `${key}:absent` : `${key}:absent:{${key}}`);

/** The scripts of one turn of the event loop leave in one write, so Redis wakes and syncs its disk once for all. */
function writeAtEndOfTurn(socket: Writable): void {
  if (socket.writableCorked) return;
  socket.cork();
  setImmediate(() => socket.uncork());
}
