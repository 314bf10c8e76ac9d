import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import luaparse from 'luaparse';
import { describe, expect, test } from 'vitest';
import '../src/app.ts';
import { DEFINITIONS } from '../src/redis/commands.ts';
import { luaSource } from '../src/redis/lua-source.ts';

const SRC = new URL('../src/', import.meta.url);
/** From the top down, as in docs/architecture.md. */
const LAYERS = ['auth', 'meetings', 'events', 'redis'];
const GLOBALS = new Set(
  'KEYS ARGV redis cjson string table math ipairs pairs next tonumber tostring type unpack select error'.split(' '),
);

const files = readdirSync(SRC, { recursive: true, encoding: 'utf8' });
const luaFiles = files.filter((file) => file.endsWith('.lua'));
const textOf = (file) => readFileSync(new URL(file, SRC), 'utf8');
const includesOf = (file) => [...textOf(file).matchAll(/^--#include (\S+)/gm)].map(([, path]) => path);
const depthOf = (file) => LAYERS.indexOf(file.split('/')[0]);
const included = new Set(luaFiles.flatMap(includesOf));
const commands = luaFiles.filter((file) => file.includes('/commands/'));
const defined = new Map(
  DEFINITIONS.map(({ file, lua }) => [fileURLToPath(file).slice(fileURLToPath(SRC).length), lua]),
);

function unknownGlobalsIn(lua: string) {
  const { globals } = luaparse.parse(lua, { luaVersion: '5.1', scope: true, encodingMode: 'none' });
  return globals.map(({ name }) => name).filter((name) => !GLOBALS.has(name));
}

describe('Lua', () => {
  test('uses no global but those of Redis, so a missing include or a misspelt name is found here', () => {
    expect(unknownGlobalsIn('local a = loadSeat() b = redis')).toEqual(['loadSeat', 'b']);
    const scripts = luaFiles.filter((file) => !included.has(file));
    const faults = scripts.flatMap((file) =>
      unknownGlobalsIn(defined.get(file) ?? luaSource(new URL(file, SRC))).map((name) => `${file}: ${name}`),
    );
    expect(faults).toEqual([]);
  });

  test('has one typed wrapper for each command, loaded with the app', () => {
    expect(DEFINITIONS).toHaveLength(defined.size);
    expect([...defined.keys()].sort()).toEqual(commands.toSorted());
  });

  test('opens each command with its inputs and outputs, and includes none of them', () => {
    const undocumented = commands.filter(
      (file) => !/^(-- .*\n)+-- Input: .*\n(-- .*\n)*-- Output: /.test(textOf(file)),
    );
    expect(undocumented).toEqual([]);
    expect(commands.filter((file) => included.has(file))).toEqual([]);
  });

  test('includes only from its own layer and those below', () => {
    const upward = luaFiles.flatMap((file) =>
      includesOf(file).flatMap((path) => (depthOf(path) >= depthOf(file) ? [] : `${file}: ${path}`)),
    );
    expect(upward).toEqual([]);
  });
});

test('the events engine names no meeting or seat', () => {
  const engine = files.filter((file) => /^events\/.*\.(ts|lua)$/.test(file));
  expect(engine.length).toBeGreaterThan(30);
  expect(engine.filter((file) => /[Mm]eeting|MEETING|\bseat|Seat|[Dd]oorbell/.test(textOf(file)))).toEqual([]);
});
