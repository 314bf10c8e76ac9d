import { expect, test } from 'vitest';
import { shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const open = usePages(room);

test.each([
  [{}, 'title: is missing'],
  [{ title: 7 }, 'title: must be text'],
  [{ title: ' ' }, 'title: must not be empty'],
  [{ title: 'T', budget: 0 }, 'budget: must be at least 1'],
  [{ title: 'T', budget: 1.5 }, 'budget: must be a whole number'],
  [{ title: 'T', private: 'perhaps' }, 'private: must be true or false'],
  [{ title: 'T', privat: true }, 'arguments: "privat" is not known here; check the spelling'],
])('%j is refused in plain words', async (fields, message) => {
  const { body } = await room.earshot.request('POST', '/api/meetings', fields);
  expect(body.error).toEqual({ code: 'invalid_argument', message });
});

test('a form says what is wrong as a sentence, and can be mended', async () => {
  const page = await open('/');
  await page.button('New meeting').click();
  await page.getByLabel('Title').fill('Thrifty');
  await page.getByLabel(/^Budget/).fill('200000');
  await page.button('Start meeting').click();
  await shows(page.getByRole('alert'), /^Budget must be at most 100,000\.$/);
  await page.getByLabel(/^Budget/).fill('20');
  await page.confirm('Start meeting');
  await shows(page.locator('.budget'), '0 of 20');
});
