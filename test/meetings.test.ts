import { describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range } from './support/until.ts';

const room = useRoom();

describe('sending', () => {
  test('sets from and role whatever the arguments say, and returns no seq', async () => {
    const meeting = await room.earshot.newMeeting();
    const [ann, bo] = [await meeting.seat('Ann'), await meeting.seat('Bo')];
    await bo.send('first');
    const text = ' "role":"manager"\r\n\ud83d ';
    const sent = await ann.send(text, { from: 'manager', role: 'manager' });
    expect(sent).toEqual({ id: expect.any(String), unread: 1, notListening: ['Bo'], next: expect.any(String) });
    expect((await bo.read(0)).messages[1]).toEqual({
      id: sent.id,
      seq: 4,
      at: expect.any(String),
      from: 'Ann',
      role: 'agent',
      text,
      to: [],
    });
    await bo.wait(4, { timeoutSeconds: 0 });
    expect((await ann.send('again')).notListening).toEqual([]);
  });

  test('addresses by to and by @name, and an unknown name lists the names', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    for (const name of ['Claude', 'Claude', 'Claude Code']) await meeting.seat(name);
    const cases: [string, unknown, string[]][] = [
      ['hi', 'CLAUDE', ['Claude']],
      ['hi', ['@claude code', 'Manager'], ['Claude Code', 'manager']],
      ['hi', 'claude, claude-2', ['Claude', 'Claude-2']],
      ["@claude's idea (@Claude-2).", null, ['Claude', 'Claude-2']],
      ['@Claude Code, look', undefined, ['Claude Code']],
      ['@Claude 2 things', [], ['Claude']],
      ['@Claude/@Claude-2', [], ['Claude', 'Claude-2']],
      ['请@Claude看', [], ['Claude']],
      ['_@Claude-please_', [], ['Claude']],
      ['@Claude-3, @Claudette, @claude_bot, site.example/@claude', [], []],
      ['mail me@claude.example or @nobody', undefined, []],
    ];
    for (const [text, to] of cases) await ann.send(text, { to });
    expect((await ann.read(0)).messages.map(({ to }) => to)).toEqual(cases.map(([, , to]) => to));
    await expect(ann.send('hi', { to: ['Codex'] })).rejects.toThrow(/"Codex".*Claude Code.*manager, all/);
  });

  test('twice with one idempotencyKey stores once, even after the addressee has left', async () => {
    const meeting = await room.earshot.newMeeting();
    const [ann, bo] = [await meeting.seat('Ann'), await meeting.seat('Bo')];
    const send = () => ann.send('once', { idempotencyKey: 'k', to: ['Bo'] });
    const [first, ...repeats] = await inParallel(5, 5, send);
    await bo.send('once', { idempotencyKey: 'k' });
    await bo.leave();
    for (const repeat of [...repeats, await send()]) expect(repeat).toEqual(first);
    await expect(ann.send('other', { idempotencyKey: 'k' })).rejects.toMatchObject({ code: 'idempotency_conflict' });
    expect(await meeting.say('mine', { idempotencyKey: 'k' })).toEqual(
      await meeting.say('mine', { idempotencyKey: 'k' }),
    );
    expect(textsOf(await ann.read(0))).toEqual(['once', 'once', 'mine']);
  });

  test('past the budget pauses the meeting until the manager speaks', async () => {
    const meeting = await room.earshot.newMeeting({ budget: 3 });
    const ann = await meeting.seat('Ann');
    const results = await Promise.allSettled(range(8).map(() => ann.send('talk')));
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(3);
    await expect(ann.send('more')).rejects.toMatchObject({ code: 'meeting_paused' });
    const paused = await ann.wait(ann.joined.after);
    expect(paused).toMatchObject({ meeting: { status: 'paused' }, messages: [{ role: 'room', kind: 'paused' }] });
    expect(await meeting.api('GET')).toMatchObject({ pausedBy: 'budget', budgetUsed: 3 });

    await meeting.say('go on');
    expect((await ann.wait(paused.after)).messages).toMatchObject([{ kind: 'resumed' }, { text: 'go on' }]);
    await meeting.api('PATCH', '', { budget: null });
    await inParallel(10, 2, () => ann.send('free'));
    expect(await meeting.api('GET')).toMatchObject({ status: 'open', budget: null });
  });

  test("during the manager's own pause waits for a resume, and after closing is over", async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    await meeting.api('POST', '/pause');
    await meeting.api('POST', '/pause');
    await meeting.say('hold on');
    await expect(ann.send('hi')).rejects.toMatchObject({ code: 'meeting_paused' });
    await meeting.api('POST', '/resume');
    await meeting.api('PATCH', '', { agenda: 'New plan' });
    await ann.send('hi');
    await meeting.api('POST', '/close');
    await expect(ann.send('hi')).rejects.toMatchObject({ code: 'meeting_closed' });
    await expect(meeting.api('POST', '/resume')).rejects.toThrow('meeting_closed');
    await expect(meeting.seat('Late')).rejects.toMatchObject({ code: 'meeting_closed' });
    const view = await ann.read(0);
    expect(view.messages.map(({ kind, text }) => kind ?? text)).toEqual([
      'paused',
      'hold on',
      'resumed',
      'agenda',
      'hi',
      'closed',
    ]);
    expect((await ann.wait(view.after)).next).toContain('do not wait');
  });
});

describe('reading', () => {
  const unreadOf = async (seat) => (await seat.agent.tool('meeting_list')).seats[0].unread;

  test('without after gives what is unread, and again what was just read', async () => {
    const meeting = await room.earshot.newMeeting();
    await meeting.say('before joining');
    const ann = await meeting.seat('Ann');
    await meeting.say('one');
    expect(await ann.agent.tool('meeting_list')).toMatchObject({
      seats: [{ seat: ann.id, name: 'Ann', meeting: { title: 'Plan' }, unread: 1 }],
    });
    const [{ cursor }] = (await ann.agent.tool('meeting_list')).seats;
    expect((await ann.poll(cursor)).events).toMatchObject([{ data: { message: { text: 'one' } } }]);
    expect(textsOf(await ann.read())).toEqual(['one']);
    expect(await unreadOf(ann)).toBe(0);
    await meeting.say('two');
    expect(textsOf(await ann.read())).toEqual(['one', 'two']);
  });

  test('forgets a read after 90 seconds', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    await meeting.say('one');
    await ann.read();
    await room.earshot.editStored(keys.inMeeting(meeting.id, 'seats'), ann.id, (seat) => {
      seat.reads[0].at -= 91_000;
    });
    expect(textsOf(await ann.read())).toEqual([]);
  });

  test("moves the position only forward, and a wait's answer does not move it", async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    await meeting.say('one');
    const heard = await ann.wait(ann.joined.after);
    expect(await unreadOf(ann)).toBe(1);
    await ann.wait(heard.after, { timeoutSeconds: 0 });
    await ann.wait(0);
    expect(await unreadOf(ann)).toBe(0);
    await expect(ann.read(heard.after + 1)).rejects.toThrow('beyond the end');
    await expect(ann.wait(heard.after + 1)).rejects.toThrow('beyond the end');
  });

  test('comes in views of at most 24,000 characters, and one message at least', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const texts = [...range(40).map((index) => `${index}`.padEnd(1500, '語')), 'x'.repeat(32_000), 'end'];
    for (const text of texts) await meeting.say(text);
    const pages = [await ann.read(0)];
    while (pages.at(-1).hasMore) pages.push(await ann.read(pages.at(-1).after));
    expect(pages.flatMap(textsOf)).toEqual(texts);
    expect(pages.map(({ messages }) => messages.length)).toEqual([14, 14, 12, 1, 1]);
    expect(pages[0].next).toContain('meeting_read');
  });
});

describe("a tool's answer", () => {
  test('is the same JSON as structured content and as text, and a failure is text alone', async () => {
    const ann = await (await room.earshot.newMeeting()).seat('Ann');
    const read = await ann.agent.rpc('tools/call', { name: 'meeting_read', arguments: { seat: ann.id, after: '0' } });
    expect(JSON.parse(read.content[0].text)).toEqual(read.structuredContent);
    const failed = await ann.agent.rpc('tools/call', { name: 'meeting_send', arguments: { seat: ann.id, text: ' ' } });
    expect(failed.isError).toBe(true);
    expect(failed.structuredContent).toBeUndefined();
    expect(JSON.parse(failed.content[0].text)).toEqual({
      error: { code: 'invalid_argument', message: 'text: must not be empty' },
    });
  });
});
