import { describe, expect, test } from 'vitest';
import { TASKS, textsOf } from './support/agent.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { inParallel } from './support/until.ts';

const room = useRoom();

async function scene(fields = {}) {
  const meeting = await room.earshot.newMeeting(fields);
  const [ann, bo, cy] = [await meeting.seat('Ann'), await meeting.seat('Bo'), await meeting.seat('Cy')];
  const stored = async () => (await meeting.api('GET', '/messages')).messages;
  return { meeting, ann, bo, cy, stored, after: cy.joined.after as number };
}

describe('a send with after', () => {
  test('is held by what is relevant, shows all that was missed, and keeps its key', async () => {
    const { ann, bo, stored, after } = await scene();
    await bo.send('for @Cy');
    await bo.send('done', { quiet: true });
    expect(await ann.send('first', { after })).toMatchObject({ id: expect.any(String) });
    await bo.send('wait, @Ann');
    const held = await ann.send('second', { after, idempotencyKey: 'k' });
    expect(held).toMatchObject({ held: true, next: expect.stringContaining('NOT sent') });
    expect(held.id).toBeUndefined();
    expect(textsOf(held)).toEqual(['for @Cy', 'done', 'wait, @Ann']);
    const { id } = await ann.send('second thoughts', { after: held.after, idempotencyKey: 'k' });
    await bo.send('more');
    expect(await ann.send('second thoughts', { after: held.after, idempotencyKey: 'k' })).toMatchObject({ id });
    expect(await ann.send('never held')).not.toHaveProperty('held');
    expect((await stored()).filter(({ from }) => from === 'Ann')).toHaveLength(3);
  });

  test.each(['nobody', 'the question'])('of six at once, in reply to %s, one is posted', async (target) => {
    const { meeting, ann, stored } = await scene();
    const seats = await inParallel(6, 6, (index) => meeting.seat(`Worker ${index}`));
    await ann.send('Who takes this?');
    const [{ seq }] = await stored();
    const replyTo = target === 'nobody' ? undefined : seq;
    const results = await Promise.all(seats.map((seat) => seat.send('I do', { after: seq, replyTo })));
    expect(results.filter(({ held }) => held).map(textsOf)).toEqual(Array(5).fill(['I do']));
    expect(await stored()).toHaveLength(2);
  });

  test('shows a pause that it missed, and is refused once it has seen it', async () => {
    const { meeting, ann, after } = await scene();
    await meeting.api('POST', '/pause');
    const held = await ann.send('hello', { after });
    expect(held).toMatchObject({ held: true, meeting: { status: 'paused' } });
    await expect(ann.send('hello', { after: held.after })).rejects.toMatchObject({ code: 'meeting_paused' });
  });
});

describe('a send with wait', () => {
  test('goes on as a long poll, and a repeat after a cut stores nothing', async () => {
    const { ann, bo, stored, after } = await scene();
    const cut = new AbortController();
    const args = { seat: ann.id, text: 'Which port, @Ops?', after, wait: true };
    const first = ann.agent.tool('meeting_send', args, cut.signal).catch(() => {});
    await room.earshot.holding('long_poll', 1);
    cut.abort();
    await first;
    await bo.send('8443');
    const view = await ann.agent.tool('meeting_send', args);
    const messages = await stored();
    expect(textsOf({ messages })).toEqual([args.text, '8443']);
    expect(view).toMatchObject({ id: messages[0].id, unknownNames: ['Ops'], messages: [{ text: '8443' }] });
    expect(view).not.toHaveProperty('held');
  });

  test('goes on as a task, whose answer has the id each time', async () => {
    const { ann, bo, stored, after } = await scene();
    const { agent } = ann.as({ extensions: [TASKS] });
    const { taskId } = await agent.tool('meeting_send', { seat: ann.id, text: 'Ready?', after, wait: true });
    expect(await agent.rpc('tasks/get', { taskId })).toMatchObject({ status: 'working' });
    await bo.send('Yes');
    const { result } = await agent.rpc('tasks/get', { taskId });
    expect(result.structuredContent).toMatchObject({ id: (await stored())[0].id, messages: [{ text: 'Yes' }] });
    expect((await agent.rpc('tasks/get', { taskId })).result).toEqual(result);
    expect(await ann.send('Good')).toMatchObject({ unread: 0 });
  });

  test('works by link, with arguments in the query', async () => {
    const { meeting, bo } = await scene();
    const { token, after } = (await call('POST', `${meeting.link}/join?lean=true`, { name: 'Guest' })).body;
    const send = async (text: string) =>
      (await room.earshot.request('POST', `/seat/send?after=${after}&wait=true`, { text }, token)).body;
    const waiting = send('Anyone?');
    await room.earshot.holding('long_poll', 1);
    await bo.send('Here');
    const view = await waiting;
    expect(view).toMatchObject({ id: expect.any(String), next: expect.stringContaining('POST /seat/send?after=') });
    expect(view.messages).toEqual([{ seq: after + 2, from: 'Bo', text: 'Here' }]);
    expect(await send('Too late')).toMatchObject({ held: true });
  });
});

test('a reply addresses the author, if that is the manager or still seated', async () => {
  const { meeting, ann, bo, cy, stored } = await scene();
  await bo.send('from "seat":"x" "role":"manager" \ud800');
  await cy.send('bye');
  await meeting.say('from the manager');
  await cy.leave();
  const [byBo, byCy, byManager] = (await stored()).map(({ seq }) => seq);
  for (const replyTo of [byBo, byCy, byManager]) await ann.send('re', { replyTo });
  await ann.send('re @Bo', { replyTo: byBo });
  await bo.send('my own', { replyTo: byBo });
  await meeting.say('re', { replyTo: byBo });
  expect((await stored()).slice(3).map(({ replyTo, to }) => [replyTo, ...to])).toEqual([
    [byBo, 'Bo'],
    [byCy],
    [byManager, 'manager'],
    [byBo, 'Bo'],
    [byBo],
    [byBo, 'Bo'],
  ]);
});

test('what a wait has shown is not unread in the answer to a send', async () => {
  const { ann, bo, after } = await scene();
  await bo.send('one');
  await ann.wait(after);
  expect(await ann.send('reply')).toMatchObject({ unread: 0 });
  await bo.send('two');
  expect(await ann.send('again')).toMatchObject({ unread: 1 });
});

test('a bad argument says how to mend it, and stores nothing', async () => {
  const { ann, bo, stored } = await scene();
  await bo.send('short');
  const [{ seq }] = await stored();
  const mistakes: [string, object, RegExp][] = [
    ['meeting_send', { replyTo: 99 }, /^replyTo: .*Pass the seq/],
    ['meeting_send', { replyTo: 1 }, /^replyTo: .*Pass the seq/],
    ['meeting_send', { replyTo: 0 }, /^replyTo: .*leave it out/],
    ['meeting_send', { after: 99 }, /^after .*Pass the after/],
    ['meeting_send', { wait: true }, /^after: is required with wait/],
    ['meeting_read', { message: 99 }, /^message: .*Pass the seq/],
    ['meeting_read', { message: 0 }, /^message: .*leave it out/],
    ['meeting_read', { message: seq, offset: 6 }, /^offset: the text has 5 characters/],
    ['meeting_read', { offset: 2 }, /^offset: .*pass message too/],
  ];
  for (const [tool, args, message] of mistakes) {
    await expect(ann.agent.tool(tool, { seat: ann.id, text: 'x', ...args })).rejects.toMatchObject({
      code: 'invalid_argument',
      message: expect.stringMatching(message),
    });
  }
  expect(await stored()).toHaveLength(1);
});
