import { describe, expect, test } from 'vitest';
import { type Seat, TASKS, textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range } from './support/until.ts';

const room = useRoom();
const MODEL = { name: 'cursor-vscode' };
const CODEX = { revision: '2025-06-18', userAgent: 'codex-mcp-client/0.177.4' };
const NOW = { timeoutSeconds: 0 };

async function scene(client: object = MODEL, fields = {}) {
  const meeting = await room.earshot.newMeeting({ budget: null, ...fields });
  const [bo, cy, ann] = [await meeting.seat('Bo'), await meeting.seat('Cy'), await meeting.seat('Ann', client)];
  return { meeting, ann, bo, cy, after: ann.joined.after as number };
}

/** Follows a folded text's `rest` to its end. */
async function unfold({ agent, id }: Seat, text: string, rest: string, check = (_: object) => {}) {
  const [message, start] = rest.match(/\d+/g)!.map(Number);
  let whole = text;
  for (let offset = start; offset; ) {
    const piece = await agent.tool('meeting_read', { seat: id, message, offset });
    check(piece);
    whole += piece.text;
    offset = piece.nextOffset;
  }
  return whole;
}

test('a seat is lean for an app whose model reads the result, unless it says otherwise', async () => {
  const meeting = await room.earshot.newMeeting();
  const apps = ['claude-code', 'claude-ai', 'Anthropic/ClaudeAI', 'codex-mcp-client', 'openai-mcp', 'cursor-vscode'];
  for (const name of [...apps, 'Visual Studio Code', 'gemini-cli-mcp-client']) await meeting.seat('Model', { name });
  await meeting.seat('Program');
  const plain = await (await room.earshot.newAgent(MODEL)).join(meeting.link, 'Plain', { lean: false });
  await plain.agent.tool('meeting_join', { seat: plain.id });
  const { seats } = await meeting.api('GET');
  expect(seats.filter(({ lean }) => !lean).map(({ name }) => name)).toEqual(['Program', 'Plain']);
});

describe('a lean seat', () => {
  test('sleeps through what is not for it, and gets that with what is', async () => {
    const { meeting, ann, bo, after } = await scene();
    const { agent } = ann.as({ ...MODEL, extensions: [TASKS] });
    const { taskId } = await agent.tool('meeting_wait', { seat: ann.id, after });
    await bo.send('@Cy look');
    await bo.send('@Ann done', { quiet: true });
    await meeting.say('yours', { to: ['Bo', 'Cy'] });
    expect(await agent.rpc('tasks/get', { taskId })).toMatchObject({ status: 'working' });
    await bo.send('Ready?');
    const { result } = await agent.rpc('tasks/get', { taskId });
    expect(result.structuredContent).toEqual({
      messages: [
        { seq: after + 1, from: 'Bo', to: 'Cy', text: '@Cy look' },
        { seq: after + 2, from: 'Bo', to: 'Ann', quiet: true, text: '@Ann done' },
        { seq: after + 3, from: 'manager', role: 'manager', to: ['Bo', 'Cy'], text: 'yours' },
        { seq: after + 4, from: 'Bo', text: 'Ready?' },
      ],
      after: after + 4,
      next: expect.stringContaining(`meeting_send with after=${after + 4}, wait=true`),
    });
    expect((await agent.rpc('tasks/get', { taskId })).result).toEqual(result);
  });

  test('gets the rest when a long poll ends unanswered, and may listen for all', async () => {
    const { ann, bo, after } = await scene();
    await bo.send('@Cy look');
    const view = await ann.wait(after, NOW);
    expect(view).toMatchObject({ messages: [{ text: '@Cy look' }], next: expect.stringContaining('Nothing here') });
    await bo.send('noted', { quiet: true });
    expect(textsOf(await ann.wait(view.after, { only: 'all' }))).toEqual(['noted']);
  });

  test('is told of the participants, title and status only when they have changed', async () => {
    const { meeting, ann, cy, after: start } = await scene();
    let after = start;
    const fieldsAfter = async (change: () => Promise<unknown>) => {
      await change();
      await meeting.say('go on');
      const { messages, next, after: reached, ...others } = await ann.wait(after);
      after = reached;
      return others;
    };
    const nothing = async () => {};
    expect(await fieldsAfter(nothing)).toEqual({});
    expect((await fieldsAfter(() => cy.leave())).participants).toHaveLength(2);
    expect(await fieldsAfter(() => meeting.api('PATCH', '', { title: 'New' }))).toEqual({
      meeting: { id: meeting.id, title: 'New', status: 'open' },
    });
    expect(await fieldsAfter(() => meeting.api('POST', '/pause'))).toMatchObject({ meeting: { status: 'paused' } });
    expect(await fieldsAfter(() => meeting.api('POST', '/resume'))).toMatchObject({ meeting: { status: 'open' } });
    expect(await fieldsAfter(nothing)).toEqual({});
  });

  test('is rung for what is relevant, and no doorbell rings for a quiet message', async () => {
    const { ann, bo, cy } = await scene();
    const [annsBell, cysBell] = [room.receiver.hook(), room.receiver.hook()];
    await bo.send('done', { quiet: true });
    await bo.send('@manager look');
    await bo.send('for everyone');
    await ann.subscribe(annsBell.url, { name: 'meeting.unread' });
    await cy.subscribe(cysBell.url, { name: 'meeting.unread' });
    expect((await annsBell.takes(1))[0].body.data.unread).toBe(1);
    expect((await cysBell.takes(1))[0].body.data.unread).toBe(2);
    expect((await ann.read()).next).toMatch(/end your turn/);
  });

  test("gets another's long text folded, its own whole, and the rest in pieces", async () => {
    const { ann, bo, after } = await scene();
    const log = `${'x😀'.repeat(6000)} THE END`;
    await bo.send(log, { to: 'Cy' });
    await bo.send('y'.repeat(5000), { to: 'Ann' });
    const [folded, whole] = (await ann.wait(after)).messages;
    expect(folded).toMatchObject({ size: log.length, tail: expect.stringMatching(/THE END$/) });
    expect([folded.text.isWellFormed(), folded.tail.isWellFormed()]).toEqual([true, true]);
    expect(JSON.stringify(folded).length).toBeLessThan(1400);
    expect(await unfold(ann, folded.text, folded.rest)).toBe(log);
    expect(whole.text).toHaveLength(5000);
  });

  test('sees which messages it is shown for the second time', async () => {
    const { ann, bo, cy, after } = await scene();
    const marks = (view) => view.messages.map(({ again }) => again ?? false);
    await bo.send('Run the migration');
    expect([marks(await ann.read()), marks(await cy.read())]).toEqual([[false], [false]]);
    await bo.send('Then test it');
    expect(marks(await ann.read())).toEqual([true, false]);
    expect(marks(await cy.read())).toEqual([true, false]);
    expect(marks(await ann.wait(after))).toEqual([true, true]);
    expect(marks(await cy.wait(after))).toEqual([false, false]);
  });
});

test.each([true, false])('no result is too large for Codex, and nothing is lost (lean: %s)', async (lean) => {
  const agenda = '"議題"\n'.repeat(1800);
  const meeting = await room.earshot.newMeeting({ agenda, budget: null });
  const crowd = await room.earshot.newAgent();
  const [bo] = await inParallel(120, 8, (index) => crowd.join(meeting.link, `${'名'.repeat(60)}${index}`));
  await bo.agent.tool('meeting_notes', { seat: bo.id, append: 'A decision. '.repeat(1300) });
  for (const index of range(30)) await bo.send(`@Codex ${index} ${'問'.repeat(1000)}`);
  const fits = (result: object) => expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThanOrEqual(10_000);

  const codex = await (await room.earshot.newAgent(CODEX)).join(meeting.link, 'Codex', { lean });
  fits(codex.joined);
  expect(codex.joined.participants.length + codex.joined.moreParticipants).toBe(121);
  expect(await unfold(codex, codex.joined.agenda, codex.joined.restOfAgenda, fits)).toBe(agenda);

  const { head } = await meeting.api('GET');
  const said = [...range(70).map((index) => `${index} `.padEnd(180, 'x')), `@Codex ${'\u0001語'.repeat(8000)}`];
  for (const text of said) await bo.send(text);
  const heard: string[] = [];
  for (let view = { after: head, hasMore: true, messages: [] as any[] }; view.hasMore; ) {
    view = await codex.wait(view.after);
    fits(view);
    for (const { text, rest } of view.messages) heard.push(rest ? await unfold(codex, text, rest, fits) : text);
  }
  expect(heard).toEqual(said);
});
