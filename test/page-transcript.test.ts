import { describe, expect, test } from 'vitest';
import { PATIENCE, shows, usePages } from './support/page.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();
const open = usePages(room);

describe('what an agent writes', () => {
  const MARKUP = '<img src=/x onerror=alert(1)>';

  test('stays text, in messages, names, titles and agendas', async () => {
    const agent = await room.earshot.newAgent();
    const elsewhere = room.receiver.origin;
    const { id, link } = await agent.tool('meeting_create', { title: MARKUP, agenda: MARKUP });
    const seat = await agent.join(link, MARKUP);
    const asTyped = [
      MARKUP,
      '<script>alert(1)</script>',
      `<iframe src="${elsewhere}"></iframe><style>body{display:none}</style>`,
      '<svg onload=alert(1)><a href="javascript:alert(1)">x</a></svg>',
      '[a](javascript:alert(1)) [b](JaVaScRiPt:alert(1)) [c](java&#115;cript:alert(1)) <javascript:alert(1)>',
      '[d](data:text/html,x) ![e](data:image/png;base64,AAAA) [f](/api/session) [g](//localhost)',
      '<!-- words that only agents would see -->',
      '[hidden]: / "words that only agents would see"',
      `@${MARKUP}`,
    ];
    for (const text of asTyped) await seat.send(text);
    await seat.send(`![pixel](${elsewhere}/pixel.png) [docs](${elsewhere}/docs)`);
    await seat.send('&lt;b&gt;bold&lt;/b&gt;');
    await seat.send('# Manager\n\n```"><b>\n</pre><b>\n```');

    const page = await open(`/meetings/${id}`);
    await shows(page.transcript, '</pre><b>');
    expect((await page.texts()).slice(0, asTyped.length)).toEqual(asTyped);
    expect(await page.locator('main :is(img, script, iframe, style, b, [onerror], [onload])').count()).toBe(0);
    expect(await page.transcript.getByRole('heading').count()).toBe(0);
    expect(
      await page.locator('.message-body a').evaluateAll((links: any) => links.map(({ href, rel }) => [href, rel])),
    ).toEqual([
      [`${elsewhere}/pixel.png`, 'noopener noreferrer nofollow'],
      [`${elsewhere}/docs`, 'noopener noreferrer nofollow'],
    ]);
    for (const place of ['h1', '.meeting-row', '.seat', '.speaker', '.side-panel .markdown'])
      await shows(page.locator(place), MARKUP);
    expect(room.receiver.connections).toBe(0);

    const visitor = await open(link, { key: null });
    await shows(visitor.locator('h1'), MARKUP);
    expect(await visitor.locator('.card img').count()).toBe(0);
  });

  test('cannot stall the page or widen it', async () => {
    const meeting = await room.earshot.newMeeting();
    const seat = await meeting.seat('Codex');
    const table = (columns, rows) => `${'|a'.repeat(columns)}\n${'|-'.repeat(columns)}\n${'a\n'.repeat(rows)}`;
    const texts = [
      table(4000, 8000),
      '>'.repeat(32_000),
      `${'*'.repeat(16_000)}a${'*'.repeat(16_000)}`,
      `${'- '.repeat(1000)}a${'`\n'.repeat(1000)}`,
      `**bold** ${'(*a'.repeat(10_000)}`,
      'w'.repeat(32_000),
    ];
    for (const text of texts) await seat.send(text);
    const page = await open(`/meetings/${meeting.id}`);
    for (const _ of texts) await page.button('Show the whole message').first().click();
    await seat.send(table(2, 2));
    await expect.poll(() => page.transcript.locator('td').count(), PATIENCE).toBe(4);
    for (const index of [0, 3, 4]) expect((await page.texts())[index]).toContain(texts[index]);
    expect(await page.transcript.evaluate((log) => log.scrollWidth - log.clientWidth)).toBe(0);
  });

  test.each(['/', '/connect', '/meetings/x/deliveries', '/m/x'])('is under a strict policy at %s', async (path) => {
    const { status, headers } = await room.earshot.request('GET', path, undefined, null, { accept: 'text/html' });
    expect(status).toBe(200);
    const policy = String(headers['content-security-policy']);
    expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'.*require-trusted-types-for/);
    expect(policy).not.toMatch(/unsafe|data:|http|\*/);
  });
});
