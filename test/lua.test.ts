import { readdirSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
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
const pathOf = (url: URL) => relative(fileURLToPath(SRC), fileURLToPath(url));
/** Resolved as the loader resolves them, so that `..` hides no layer. */
const includesIn = (lua: string) =>
  [...lua.matchAll(/^--#include (\S+)/gm)].map(([, path]) => pathOf(new URL(path, SRC)));
const includesOf = (file) => includesIn(textOf(file));
const depthOf = (file) => LAYERS.indexOf(file.split('/')[0]);
const included = new Set(luaFiles.flatMap(includesOf));
const commands = luaFiles.filter((file) => file.includes('/commands/'));
const scripts = luaFiles.filter((file) => !included.has(file));
const defined = new Map(DEFINITIONS.map(({ file, lua }) => [pathOf(file), lua]));
/** What Redis is given, which lacks the functions that the script does not use. */
const sourceOf = (script) => defined.get(script) ?? luaSource(new URL(script, SRC));
const functionsIn = (lua: string) => [...lua.matchAll(/^local function (\w+)/gm)].map(([, name]) => name);

function filesIn(script: string) {
  const found = new Set([script]);
  for (const file of found) for (const path of includesOf(file)) found.add(path);
  return [...found];
}

function unknownGlobalsIn(lua: string) {
  const { globals } = luaparse.parse(lua, { luaVersion: '5.1', scope: true, encodingMode: 'none' });
  return globals.map(({ name }) => name).filter((name) => !GLOBALS.has(name));
}

describe('Lua', () => {
  test('uses no global but those of Redis, so a missing include or a misspelt name is found here', () => {
    expect(unknownGlobalsIn('local a = loadSeat() b = redis')).toEqual(['loadSeat', 'b']);
    const faults = scripts.flatMap((file) => unknownGlobalsIn(sourceOf(file)).map((name) => `${file}: ${name}`));
    expect(faults).toEqual([]);
  });

  test('has no function that every script leaves out, whose globals would go unchecked', () => {
    const kept = new Set(
      scripts.flatMap((script) => {
        const names = functionsIn(sourceOf(script));
        return filesIn(script).flatMap((file) => names.map((name) => `${file}: ${name}`));
      }),
    );
    const written = luaFiles.flatMap((file) => functionsIn(textOf(file)).map((name) => `${file}: ${name}`));
    expect(written.length).toBeGreaterThan(100);
    expect(written.filter((each) => !kept.has(each))).toEqual([]);
  });

  test('has one typed wrapper for each command, loaded with the app', () => {
    expect(DEFINITIONS).toHaveLength(defined.size);
    expect([...defined.keys()].sort()).toEqual(commands.toSorted());
  });

  test('opens each script with its inputs and outputs, and includes no command', () => {
    const undocumented = scripts.filter((file) => !/^(-- .*\n)+-- Input: .*\n(-- .*\n)*-- Output: /.test(textOf(file)));
    expect(undocumented).toEqual([]);
    expect(commands.filter((file) => included.has(file))).toEqual([]);
  });

  test('includes only from its own layer and those below', () => {
    expect(includesIn('--#include events/../auth/a.lua')).toEqual(['auth/a.lua']);
    const upward = luaFiles.flatMap((file) =>
      includesOf(file).flatMap((path) => (depthOf(path) >= depthOf(file) ? [] : `${file}: ${path}`)),
    );
    expect(upward).toEqual([]);
  });
});

test('the events engine names no meeting, seat, doorbell or inbox', () => {
  // Two words can meet in those letters, as in `parseAttempts`.
  const namesOne = (line: string) => /meeting|seat|doorbell|inbox/i.test(line.replace(/(?<=[a-z])seAt/g, ' '));
  const samples = ['SEAT', 'INBOX_KEY', 'loadSeat', 'unseated', 'DOORBELL', 'a meeting'];
  expect([...samples, 'parseAttempts'].filter(namesOne)).toEqual(samples);

  const engine = files.filter((file) => /^events\/.*\.(ts|lua)$/.test(file));
  expect(engine.length).toBeGreaterThan(30);
  const lines = engine.flatMap((file) =>
    textOf(file)
      .split('\n')
      .flatMap((line, index) => (namesOne(line) ? `${file}:${index + 1}: ${line}` : [])),
  );
  expect(lines).toEqual([]);
});
