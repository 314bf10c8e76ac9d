import { expect, test } from 'vitest';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';
import { assign, failure, notes, work } from './support/work.ts';

const room = useRoom();

test("a join returns the notes and the unfinished assignments, and the seat's own with their texts", async () => {
  const meeting = await room.earshot.newMeeting();
  const [ann, bob] = [await meeting.seat('Ann'), await meeting.seat('Bob')];
  expect(ann.joined).toMatchObject({ notes: { text: '', version: 0 }, assignments: [] });
  await notes(ann, { append: 'Use JSON.' });
  for (const title of ['Finished', 'Held', 'Too long to repeat']) {
    const { assignment } = await assign(ann, title, { text: title.startsWith('Too') ? 'x'.repeat(20_000) : 'Brief.' });
    await work(bob, assignment, 'claim');
  }
  await work(bob, 1, 'complete');
  await work(bob, 2, 'checkpoint', 'Half.');
  await work(bob, 2, 'ask', 'Which port?');

  const rejoin = async (seat, name) => (await seat.agent.join(meeting.link, name, { seat: seat.id })).joined;
  const held = { assignment: 2, title: 'Held', status: 'input_required', asker: 'Ann', owner: 'Bob' };
  const long = { assignment: 3, title: 'Too long to repeat', status: 'working', asker: 'Ann', owner: 'Bob' };
  const { joined } = await meeting.seat('Cy');
  expect([joined.notes, joined.notesChanged]).toEqual([{ text: 'Use JSON.', version: 1 }, undefined]);
  expect(joined.assignments).toEqual([held, long]);
  expect((await rejoin(bob, 'Bob')).assignments).toEqual([
    { ...held, text: 'Brief.', checkpoint: 'Half.', question: 'Which port?' },
    long,
  ]);
  expect((await rejoin(ann, 'Ann')).assignments[0]).toEqual({
    ...held,
    question: 'Which port?',
    taskId: expect.any(String),
  });
});

test('a seat that knocks is told neither', async () => {
  const meeting = await room.earshot.newMeeting({ private: true });
  await meeting.api('PUT', '/notes', { append: 'Secret notes.' });
  await meeting.api('POST', '/assignments', { title: 'Secret work' });
  expect(JSON.stringify((await meeting.seat('Ann')).joined)).not.toMatch(/Secret|notes/);
});

test.each([false, true])(
  'a change of the notes wakes nobody, and is named in the next view (lean: %s)',
  async (lean) => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const bob = await (await room.earshot.newAgent()).join(meeting.link, 'Bob', { lean });
    const waiting = bob.wait(bob.joined.after);
    await room.earshot.holding('long_poll', 1);
    await notes(ann, { append: 'Use JSON.' });
    await meeting.say('One.');
    const view = await waiting;
    expect(view).toMatchObject({ messages: [{ text: 'One.' }], notesChanged: { version: 1, by: 'Ann' } });
    expect((await ann.read()).notesChanged).toBeUndefined();
    await meeting.say('Two.');
    expect((await bob.wait(view.after)).notesChanged).toBeUndefined();
  },
);

test('Codex gets long texts in results that it shows whole, with the way to the rest', async () => {
  const meeting = await room.earshot.newMeeting();
  const codex = await meeting.seat('Codex', { userAgent: 'codex-mcp-client/1', revision: '2025-06-18' });
  const long = range(5000).join('é');
  const { taskId } = await assign(codex, 'Job', { text: long });
  async function readWhole(result, name: string) {
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(10_000);
    const [message, start] = result.rest[name].match(/\d+/g).map(Number);
    let text = result[name];
    for (let offset = start; offset; ) {
      const piece = await codex.agent.tool('meeting_read', { seat: codex.id, message, offset });
      [text, offset] = [text + piece.text, piece.nextOffset];
    }
    return text;
  }
  expect(await readWhole(await work(codex, 1, 'claim'), 'text')).toBe(long);
  await work(codex, 1, 'complete', long);
  expect(await readWhole(await codex.agent.tool('task_status', { taskId }), 'result')).toBe(long);

  await notes(codex, { text: long.slice(0, 12_000) });
  const { notes: current } = await failure(notes(codex, { text: 'Stale.', version: 0 }));
  expect([current.text.length < 10_000, current.rest]).toEqual([true, expect.stringContaining('meeting_read')]);
});

test('the three tools take under 2,000 characters of the list of tools', async () => {
  const { tools } = await (await room.earshot.newAgent()).rpc('tools/list');
  const ours = tools.filter(({ name }) => /^meeting_(notes|assign|work)$/.test(name));
  expect(ours).toHaveLength(3);
  expect(JSON.stringify(ours).length).toBeLessThan(2000);
});
