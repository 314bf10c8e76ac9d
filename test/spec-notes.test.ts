import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
/** The first argument of `test(`, of `it(`, and of the call that follows `test.each(…)`. */
const TITLE = /(?:\btest|\bit|\))\(\s*(['"])(.+?)\1,/g;
const CITATION = /`([a-z-]+)` "([^"]+)"/g;

test('every test that SPEC-NOTES.md cites exists', () => {
  const citations = [...read('../SPEC-NOTES.md').matchAll(CITATION)];
  const missing = citations.filter(
    ([, file, words]) => ![...read(`${file}.test.ts`).matchAll(TITLE)].some(([, , title]) => title.includes(words)),
  );
  expect(citations).not.toEqual([]);
  expect(missing.map(([citation]) => citation)).toEqual([]);
});
