import { readFileSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { KEY_PARTS } from './keys.ts';

const SOURCE_ROOT = new URL('../', import.meta.url);

function withIncludes(file: URL, seen: Set<string>): string {
  if (seen.has(file.href)) return '';
  seen.add(file.href);
  return readFileSync(file, 'utf8').replace(/^--#include (\S+)/gm, (_, path) =>
    withIncludes(new URL(path, SOURCE_ROOT), seen),
  );
}

function lookUp<Value>(table: Readonly<Record<string, Value>>, name: string, mention: string): Value {
  const value = table[name];
  if (value === undefined) throw new Error(`Lua names something unknown: ${mention}`);
  return value;
}

function keyExpression(mention: string, scope: keyof typeof KEY_PARTS, name: string, id: string): string {
  const part = lookUp<string>(KEY_PARTS[scope], name, mention);
  if (scope === 'SHARD') return `(SHARD .. '${part}'${id && ` .. ${id}`})`;
  return `(SHARD .. ':${scope.toLowerCase()}:' .. ${id}${part && ` .. '${part}'`})`;
}

function toLuaLiteral(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const items = Array.isArray(value)
    ? value.map(toLuaLiteral)
    : Object.entries(value).map(([key, item]) => `[${JSON.stringify(key)}] = ${toLuaLiteral(item)}`);
  return `({ ${items.join(', ')} })`;
}

/** Redis runs a script from the top for each call, so a look-up builds only the row that it finds. */
function toLuaLookUp(table: object): string {
  const cases = Object.entries(table).map(
    ([key, row]) => `if key == ${JSON.stringify(key)} then return ${toLuaLiteral(row)} end`,
  );
  return `(function(key) ${cases.join(' ')} end)`;
}

/** Redis also makes each function anew for each call. Those that a script has no use for become empty lines. */
function withoutUnusedFunctions(lua: string): string {
  const uses = new Map<string, number>();
  for (const [word] of lua.replace(/^\s*--.*/gm, '').matchAll(/\w+/g)) uses.set(word, (uses.get(word) ?? 0) + 1);
  const shorter = lua.replace(/^local function (\w+)\([^()]*\)\n[\s\S]*?^end$/gm, (definition, name) =>
    uses.get(name) === 1 ? definition.replace(/.+/g, '') : definition,
  );
  return shorter === lua ? lua : withoutUnusedFunctions(shorter);
}

/**
 * Reads a `.lua` file and expands what it takes from TypeScript, so that no rule or name is written twice:
 * - `--#include path` pulls in another file once. The path starts at `src/`.
 * - `STREAM_KEY.name(id)`, `MEETING_KEY.name(id)`, `INBOX_KEY.name(id)` and `SHARD_KEY.name(id?)` are the keys of `keys.ts`.
 * - `LIMIT.name` is a number of `limits.ts`, and `TABLE.name` is one of `tables`. `ROW.name(key)` is one row of it.
 * - `TAG.name` is one string of the table `tags`.
 */
export function luaSource(file: URL, tables: Record<string, unknown> = {}): string {
  return withoutUnusedFunctions(withIncludes(file, new Set()))
    .replace(/\b(STREAM|MEETING|INBOX|SHARD)_KEY\.(\w+)\(([^()]*)\)/g, keyExpression)
    .replace(/\bLIMIT\.(\w+)/g, (mention, name) => String(lookUp<number>(LIMITS, name, mention)))
    .replace(/\bTAG\.(\w+)/g, (mention, name) =>
      toLuaLiteral(lookUp(tables.tags as Record<string, string>, name, mention)),
    )
    .replace(/\bROW\.(\w+)/g, (mention, name) => toLuaLookUp(lookUp(tables, name, mention) as object))
    .replace(/\bTABLE\.(\w+)/g, (mention, name) => toLuaLiteral(lookUp(tables, name, mention)));
}
