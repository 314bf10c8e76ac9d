import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PATIENCE, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const open = usePages(room);

/** Says each text, and returns the page once it shows them all. */
async function show(texts: string[]) {
  const meeting = await room.earshot.newMeeting();
  const page = await open(`/meetings/${meeting.id}`);
  await page.getByText('Bring in your agents').waitFor();
  for (const text of texts) await meeting.say(text);
  await expect.poll(async () => (await page.texts()).length, PATIENCE).toBe(texts.length);
  return page;
}

test('paths, sums, references, link titles and list numbers are shown as they were meant', async () => {
  const asTyped = [
    String.raw`C:\Users\_me\*.txt and \\server\share\ `.trim(),
    'src/*.ts and test/*.ts, 2*3*4, __init__.py, ~/a~b',
  ];
  const page = await show([...asTyped, 'R&amp;D `&amp;`', '[docs](https://example.com "read this")', '1. a\n7. b']);
  expect(await page.texts()).toEqual([...asTyped, 'R&D &amp;', 'docs (read this)', 'ab']);
  expect(await page.transcript.locator('li').last().getAttribute('value')).toBe('7');
});

test('a table keeps cells beyond its header, and bars in code', async () => {
  const page = await show(['| a | b |\n|---|---|\n| `x || y` | z |\n| 1 | 2 | 3 | 4 |\n\nafter']);
  expect(await page.transcript.locator('td').allTextContents()).toEqual(['x || y', 'z', '1', '2 | 3 | 4']);
  expect((await page.texts())[0]).toMatch(/4after$/);
});

test('no word of any text is lost', async () => {
  const marks = ['*', '**', '_', '~~', '`', '|', '\\', '\\|', '[', ']', '(', ')', '<', '>', '"', '!', '#', '&', '\n'];
  const spans = [
    '`W | W`',
    '[W](https://x.test "W")',
    "![W](https://x.test 'W')",
    '[W][r]',
    '![W][r]',
    '<W>',
    '[W](W)',
  ];
  const starts = ['', '', '| ', '- ', '- [x] ', '1. ', '> ', '# ', '    ', '```', '[r]: https://x.test ', '<!-- '];
  const rules = ['W | W\n-|-', '| W |\n|:-:|', '> W | W\n> -|-', '', '---', '===', '```'];
  const pieces = fc.array(fc.constantFrom('W', ' W ', ' | W', ' ', ...marks, ...spans), { maxLength: 8 });
  const line = fc.tuple(fc.constantFrom(...starts), pieces).map(([start, rest]) => start + rest.join(''));
  const text = fc.array(fc.oneof(line, line, fc.constantFrom(...rules)), { maxLength: 10 }).map((lines) => {
    let count = 0;
    return `${lines.join('\n')}\nW`.replaceAll('W', () => `word${count++}x`);
  });
  const texts = fc.sample(text, { numRuns: 300, seed: 1 });
  const shown = await (await show(texts)).locator('.message-body').allInnerTexts();
  const losses = texts.flatMap((typed, index) => {
    const lost = typed.match(/word\d+x/g)!.filter((word) => !shown[index]!.includes(word));
    return lost.length > 0 ? [{ typed, lost }] : [];
  });
  expect(losses).toEqual([]);
});

test('text that would be slow to read or to lay out is shown as typed', async () => {
  const texts = [
    `- **a**${'`\n'.repeat(15_000)}`,
    `${'|a'.repeat(70)}\n${'|-'.repeat(70)}\n${'a\n'.repeat(58)}`,
    '*a* '.repeat(1000),
    `**a** ${'(_a'.repeat(500)}`,
  ];
  const page = await show(texts);
  await page.button('Show the whole message').first().click();
  await expect.poll(page.texts, PATIENCE).toEqual(texts.map((text) => expect.stringContaining(text.trim())));
});

test('of a page of texts that are slow to lay out, only those near the screen are', async () => {
  const page = await show(Array.from({ length: 40 }, (_, index) => `${'aא'.repeat(1300)} end ${index}`));
  const laidOut = () =>
    page.transcript
      .locator('.markdown')
      .evaluateAll((all) =>
        all.flatMap((one, index) => (one.checkVisibility({ contentVisibilityAuto: true }) ? index : [])),
      );
  await expect.poll(laidOut, PATIENCE).toContain(39);
  await expect.poll(async () => (await laidOut()).length, PATIENCE).toBeLessThan(10);
  await page.choose('Go to the start');
  await expect.poll(laidOut, PATIENCE).toContain(0);
});

test('a pile of accents on one letter is cut short', async () => {
  const page = await show([`before x${'\u0316'.repeat(3000)} after`]);
  expect(await page.texts()).toEqual([`before x${'\u0316'.repeat(30)}… after`]);
});
