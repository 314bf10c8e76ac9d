import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { jsonLines } from '../support/command.ts';
import { useRoom } from '../support/room.ts';
import { range, until } from '../support/until.ts';
import { connectClaudeCode, connectCodex, HEADLESS, STREAMING } from './connected.ts';
import { resultIn } from './model.ts';

const room = useRoom();

// The benchmark's conversation section counts by these figures.
test.each([
  { lean: false, forAnother: 2, acknowledgement: 2, reply: 3 },
  { lean: undefined, forAnother: 0, acknowledgement: 0, reply: 2 },
])("Claude Code's model requests for each kind of message: %o", async ({ lean, ...expected }) => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const { model, workstation } = await connectClaudeCode(room.earshot, { CLAUDE_AUTO_BACKGROUND_TASKS: '1' });
  const claude = workstation.start('claude', ...HEADLESS, ...STREAMING);
  claude.process.stdin!.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: 'Join' } })}\n`);
  let view = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Claude', lean }));
  const { seat } = view;
  const heard: string[] = [];

  async function goIdle(tool: string, more = {}) {
    const turnsEnded = () => jsonLines(claude.stdout).filter(({ type }) => type === 'result').length;
    const turns = turnsEnded();
    expect(await model.call(tool, { seat, after: view.after, ...more })).toMatch(/background/i);
    await model.endTurn('Listening.');
    await until(() => turnsEnded() > turns);
    await room.earshot.holding('task', 1);
  }
  async function wake() {
    view = resultIn(await model.prompted());
    heard.push(...textsOf(view));
  }
  /** Whether a message wakes the model shows in the end: a wake-up that is not answered here would come in place of the next. */
  async function requestsFor(text: string, more: object, react: () => Promise<unknown>) {
    const before = model.requests.length;
    await ann.send(text, more);
    await react();
    return model.requests.length - before;
  }
  async function ignore() {
    if (lean !== false) return;
    await wake();
    await goIdle('meeting_wait');
  }
  async function reply() {
    await wake();
    if (lean !== false) return goIdle('meeting_send', { text: 'Version 7.', wait: true });
    await model.call('meeting_send', { seat, text: 'Version 7.' });
    await goIdle('meeting_wait');
  }

  await goIdle('meeting_wait');
  expect({
    forAnother: await requestsFor('A question for you', { to: 'manager' }, ignore),
    acknowledgement: await requestsFor('LGTM', { quiet: true }, ignore),
    reply: await requestsFor('Which UUID?', { to: 'Claude' }, reply),
  }).toEqual(expected);
  expect(heard).toEqual(['A question for you', 'LGTM', 'Which UUID?']);

  await ann.leave();
  if (lean !== false) {
    await wake();
    expect(view).toMatchObject({ id: expect.any(String), messages: [{ kind: 'alone' }] });
  }
});

test.each([
  { way: 'directly, with a model name that it does not know', inCode: false },
  { way: 'from code, as its default model does', inCode: true },
])('Codex cuts nothing when it calls tools $way', async ({ inCode }) => {
  const agenda = 'Agree on the "schema".\n'.repeat(600);
  const meeting = await room.earshot.newMeeting({ agenda, budget: null });
  const ann = await meeting.seat('Ann');
  const { model, workstation } = await connectCodex(room.earshot, { defaultModel: inCode });
  const output = workstation.run('codex', 'exec', 'Join');
  async function call(tool: string, args: object) {
    const shown = await model.call(tool, args, { inCode });
    expect(shown).not.toMatch(/truncated/i);
    return inCode ? JSON.parse(/\{"content".*\}/.exec(shown)![0]).structuredContent : resultIn(shown);
  }
  async function readOn(seat: string, text: string, rest?: string) {
    const [message, start] = rest?.match(/\d+/g)?.map(Number) ?? [];
    for (let offset = start; offset; ) {
      const piece = await call('meeting_read', { seat, message, offset });
      text += piece.text;
      offset = piece.nextOffset;
    }
    return text;
  }

  const joined = await call('meeting_join', { link: meeting.link, name: 'Codex' });
  const { seat } = joined;
  expect(await readOn(seat, joined.agenda, joined.restOfAgenda)).toBe(agenda);
  const said = [...range(70).map((index) => `${index} `.padEnd(180, 'word ')), `@Codex ${'"語"\\\n'.repeat(4000)}`];
  for (const text of said) await ann.send(text);
  const heard: string[] = [];
  for (let view = { ...joined, hasMore: true }; view.hasMore; ) {
    view = await call('meeting_wait', { seat, after: view.after });
    for (const { text, rest } of view.messages) heard.push(await readOn(seat, text, rest));
  }
  expect(heard).toEqual(said);
  await model.endTurn('Read it all.');
  expect(await output).toContain('Read it all.');
});
