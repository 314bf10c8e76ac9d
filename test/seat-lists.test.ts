import { expect, test } from 'vitest';
import { useRoom } from './support/room.ts';
import { inParallel } from './support/until.ts';

const room = useRoom();
const CODEX = { revision: '2025-06-18', userAgent: 'codex-mcp-client/0.177.4' };
const fits = (result: object) => expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThanOrEqual(10_000);

test('no list of seats is too large for Codex, and each seat can be reached', async () => {
  const meeting = await room.earshot.newMeeting({ title: '議'.repeat(200) });
  const codex = await room.earshot.newAgent(CODEX);
  const seats = await inParallel(30, 4, (index) => codex.join(meeting.link, `Codex ${index}`));
  await meeting.say('Hello');

  const listed: string[] = [];
  for (let offset: string | undefined = '0'; offset; ) {
    const page = await codex.tool('meeting_list', { offset });
    fits(page);
    listed.push(...page.seats.map(({ seat }) => seat));
    offset = page.next.match(/offset=(\d+)/)?.[1];
    expect(page.hasMore).toBe(offset !== undefined);
  }
  expect(listed.sort()).toEqual(seats.map(({ id }) => id).sort());
  expect((await codex.as({}).tool('meeting_list')).seats).toHaveLength(30);

  const unread = await codex.tool('meeting_wait');
  fits(unread);
  expect(unread.hasMore).toBe(true);
});

test("the manager's list says what a doorbell really rings for", async () => {
  const meeting = await room.earshot.newMeeting();
  const [lean, plain] = [await meeting.seat('Lean', { name: 'cursor-vscode' }), await meeting.seat('Plain')];
  const name = 'meeting.unread';
  await lean.subscribe(room.receiver.hook().url, { name });
  await lean.subscribe(room.receiver.hook().url, { name, only: 'all' });
  await lean.subscribe(room.receiver.hook().url);
  await plain.subscribe(room.receiver.hook().url, { name });
  const rules = async () => (await meeting.api('GET', '/subscriptions')).subscriptions.map(({ only }) => only);
  expect(await rules()).toEqual(['relevant', 'all', 'all', 'all']);
  await lean.agent.tool('meeting_join', { seat: lean.id, lean: false });
  expect(await rules()).toEqual(['all', 'all', 'all', 'all']);
});
