import type { Redis } from 'ioredis';
import { type Connection, writeAtEndOfTurn } from './connection.ts';
import { luaSource } from './lua-source.ts';

export type Script<Reply> = (key: string, ...args: (string | number)[]) => Promise<Reply>;

/** Loads a `.lua` file that takes one key. */
export function loadScript<Reply>(redis: Connection, file: URL, lua: string = luaSource(file)): Script<Reply> {
  const name = file.pathname.split('/').slice(-4).join('/');
  redis.defineCommand(name, { numberOfKeys: redis.isCluster ? 2 : 1, lua });
  const run = (Reflect.get(redis, name) as Script<Reply>).bind(redis);
  // While a slot moves, a script would find only some of its keys and fail halfway. A second key that never exists
  // makes both nodes refuse it whole, with TRYAGAIN, until the move is over.
  if (redis.isCluster) return (key, ...args) => run(key, absentKeyBeside(key), ...args);
  return (...args) => {
    writeAtEndOfTurn(redis as Redis);
    return run(...args);
  };
}

const absentKeyBeside = (key: string): string => (key.includes('{') ? `${key}:absent` : `${key}:absent:{${key}}`);
