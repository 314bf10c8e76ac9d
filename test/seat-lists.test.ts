import { expect, test } from 'vitest';
import { inboxOf } from './support/inbox.ts';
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

test('many seats are listed with the unread first and then by the latest message, at whatever offsets are asked at once', async () => {
  const agent = await room.earshot.newAgent();
  // These look like fields of the records that hold them.
  const [title, name] = ['"lastMessageAt":1,"lastMessageSeq":0', '"read":9999,"status":"seated"'];
  const meetings = await inParallel(40, 1, async (number) => {
    const knocks = number % 8 === 7;
    const meeting = await room.earshot.newMeeting({ title, private: knocks });
    const seats = await inParallel(12, 4, (index) => agent.join(meeting.link, `${index} ${name}`));
    if (number % 4 === 1) await seats[0]!.send('Only the sender has nothing unread');
    if (number % 4 > 1) {
      const { seq } = await meeting.say('Hello');
      if (!knocks) await inParallel(number % 12, 4, (index) => seats[index]!.read(seq));
    }
    await seats[11]!.leave();
    return meeting;
  });

  const expected = (await inParallel(meetings.length, 4, (index) => meetings[index]!.api('GET')))
    .flatMap(({ seats, lastMessageAt }) => seats.map((seat) => ({ ...seat, at: Date.parse(lastMessageAt) })))
    .filter(({ status }) => status !== 'left')
    .sort((a, b) => Math.sign(b.unread) - Math.sign(a.unread) || b.at - a.at || (a.id < b.id ? -1 : 1))
    .map(({ id, status, unread }) => ({ seat: id, status, unread }));
  expect(expected).toHaveLength(440);

  const asking = [0, 200, 400, 0, 130, 239, 240, 440, 1000].map(async (offset) => {
    const { seats, hasMore, next } = await agent.tool('meeting_list', { offset });
    expect(seats).toMatchObject(expected.slice(offset, offset + 200));
    expect(hasMore).toBe(offset < 240);
    expect(next).toMatch(/^Call meeting_read/);
    expect(next.endsWith(`offset=${offset + 200}.`)).toBe(hasMore);
  });
  await Promise.all(asking);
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

test("a meeting lists an inbox's webhook for each seat that its credential has there", async () => {
  const meeting = await room.earshot.newMeeting();
  const agent = await room.earshot.newAgent();
  const [ann, bob, gone] = await inParallel(3, 1, (index) => agent.join(meeting.link, ['Ann', 'Bob', 'Gone'][index]!));
  await gone!.leave();
  await meeting.seat('No inbox');
  const { id } = await inboxOf(agent).subscribe(room.receiver.hook().url);

  const { subscriptions } = await meeting.api('GET', '/inbox-subscriptions');
  expect(subscriptions.toSorted((a, b) => a.name.localeCompare(b.name))).toMatchObject([
    { id, seat: ann!.id, name: 'Ann', health: 'healthy' },
    { id, seat: bob!.id, name: 'Bob', health: 'healthy' },
  ]);
});
