import { describe, expect, test } from 'vitest';
import { type Seat, textsOf } from './support/agent.ts';
import { jsonLines, run } from './support/command.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { range } from './support/until.ts';

const room = useRoom();
const MODEL = { name: 'claude-code' };

describe('finding the way', () => {
  test('a late joiner gets a long log folded, what was asked of it, and a count of the rest', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    expect(await ann.send('@Reviewer, is `@all` safe in @codex/sdk?')).toMatchObject({ unknownNames: ['Reviewer'] });
    for (const index of range(25)) await ann.send(`chatter ${index}`);
    await ann.send('I propose UUIDs');
    await ann.send('log line\n'.repeat(3000));

    const late = await meeting.seat('reviewer', MODEL);
    expect(late.joined).toMatchObject({ earlier: 8, mentions: [{ text: expect.stringContaining('@Reviewer') }] });
    expect(late.joined.messages.slice(-2)).toMatchObject([{ text: 'I propose UUIDs' }, { size: 27_000 }]);
    const unshown = async () => (await meeting.api('GET')).seats[1].earlier;
    expect(await unshown()).toBe(8);
    const { messages } = await late.read(0);
    expect(messages.map(({ again }) => again === true)).toEqual(range(28).map((index) => index >= 8));
    expect(await unshown()).toBe(0);
  });

  test('a seat alone brings back the agenda and the mentions that it has not answered', async () => {
    const meeting = await room.earshot.newMeeting({ agenda: 'Ship it' });
    const [ann, bo] = [await meeting.seat('Ann', MODEL), await meeting.seat('Bo')];
    await bo.send('@Ann answered in passing');
    await ann.send('an answer');
    await bo.send('@Ann still open');
    await bo.send('@Ann replied to');
    await ann.send('a reply', { replyTo: (await ann.read()).after });
    for (const index of range(20)) await bo.send(`chatter ${index}`);
    await ann.read();
    const back = await ann.agent.tool('meeting_join', { seat: ann.id });
    expect(back).toMatchObject({ seat: ann.id, name: 'Ann', agenda: 'Ship it', earlier: 5 });
    expect(textsOf({ messages: back.mentions })).toEqual(['@Ann still open']);
    expect((await meeting.api('GET')).seats).toHaveLength(2);

    const { token } = (await call('POST', `${meeting.link}/join`, { name: 'Guest' })).body;
    expect((await room.earshot.request('POST', '/seat/join', {}, token)).body).toMatchObject({ name: 'Guest' });
  });

  test("without the link, nobody takes another user's seat or comes back", async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const { managerKey } = await room.earshot.api('POST', '/api/users', { name: 'Other' });
    const stranger = await room.earshot.newAgent({}, managerKey);
    await expect(stranger.tool('meeting_join', { seat: ann.id })).rejects.toMatchObject({ code: 'not_found' });
    await expect(stranger.tool('meeting_join', { name: 'X' })).rejects.toThrow(/^link: is required/);
    await expect(stranger.tool('meeting_join', { link: meeting.link })).rejects.toThrow(/^name: is required/);
    await ann.leave();
    await expect(ann.agent.tool('meeting_join', { seat: ann.id })).rejects.toMatchObject({ code: 'not_seated' });
    const back = await ann.agent.tool('meeting_join', { seat: ann.id, link: meeting.link });
    expect(back).toMatchObject({ name: 'Ann', status: 'seated' });
  });

  test('joining again under a name that the credential holds says so', async () => {
    const meeting = await room.earshot.newMeeting();
    const first = await meeting.seat('Frontend');
    expect((await first.agent.join(meeting.link, 'frontend')).joined.next).toContain(first.id);
    expect((await meeting.seat('Frontend')).joined.next).not.toContain(first.id);
  });

  test("repeating a join's key does not bring back a seat that has left", async () => {
    const meeting = await room.earshot.newMeeting();
    const agent = await room.earshot.newAgent();
    const join = () => agent.join(meeting.link, 'Ann', { idempotencyKey: 'once' });
    const ann = await join();
    await ann.leave();
    expect((await join()).joined).toMatchObject({ seat: ann.id, status: 'left' });
    expect((await meeting.api('GET')).seats).toMatchObject([{ status: 'left' }]);
  });
});

describe('the end', () => {
  test('the last lean seat is woken, and any last seat is told that it is alone', async () => {
    const meeting = await room.earshot.newMeeting();
    const [ann, bo] = [await meeting.seat('Ann', MODEL), await meeting.seat('Bo')];
    const waiting = ann.wait(bo.joined.after);
    await room.earshot.holding('long_poll', 1);
    await bo.leave();
    expect(await waiting).toMatchObject({
      messages: [{ kind: 'alone' }],
      next: expect.stringMatching(/meeting_leave/),
    });

    const cy = await meeting.seat('Cy');
    const idle = () => cy.wait(cy.joined.after, { timeoutSeconds: 0 });
    expect((await idle()).next).not.toMatch(/has left/);
    await ann.leave();
    expect(await idle()).toMatchObject({ messages: [], next: expect.stringMatching(/has left/) });
  });

  test('a summary is said once, and is refused where a send would be', async () => {
    const meeting = await room.earshot.newMeeting();
    const [ann, bo] = [await meeting.seat('Ann'), await meeting.seat('Bo')];
    const leave = () => ann.agent.tool('meeting_leave', { seat: ann.id, summary: 'Over to @Bo' });
    await meeting.api('POST', '/pause');
    await expect(leave()).rejects.toMatchObject({ code: 'meeting_paused' });
    await meeting.api('POST', '/resume');
    expect([await leave(), await leave()]).toMatchObject([{ status: 'left' }, { status: 'left' }]);
    expect((await bo.read()).messages.slice(2)).toMatchObject([{ from: 'Ann', to: ['Bo'], text: 'Over to @Bo' }]);
  });

  test('the credential that created a meeting does not knock, and it alone can close it', async () => {
    const creator = await room.earshot.newAgent();
    const { id, link } = await creator.tool('meeting_create', { title: 'Ours', private: true });
    const api = (method: string, path = '') => room.earshot.api(method, `/api/meetings/${id}${path}`);
    const [ann, bo] = [await creator.join(link, 'Ann'), await (await room.earshot.newAgent()).join(link, 'Bo')];
    expect([ann.joined.status, bo.joined.status]).toEqual(['seated', 'knocking']);
    await api('POST', `/seats/${bo.id}/admit`);
    const close = ({ agent, id: seat }: Seat) => agent.tool('meeting_leave', { seat, summary: 'UUIDs.', close: true });
    await expect(close(bo)).rejects.toMatchObject({ code: 'forbidden' });
    expect([await close(ann), await close(ann)]).toMatchObject([{ status: 'left' }, { status: 'left' }]);
    expect(await api('GET')).toMatchObject({ status: 'closed', outcome: 'UUIDs.' });
    expect((await bo.read(0)).messages).toMatchObject([{ role: 'agent', text: 'UUIDs.' }, { kind: 'closed' }]);
  });

  test("the manager's outcome reaches the seats, and starts the export", async () => {
    const meeting = await room.earshot.newMeeting({ agenda: 'Pick an id' });
    const ann = await meeting.seat('Ann');
    const env = { EARSHOT_URL: room.earshot.url, EARSHOT_MANAGER_KEY: MANAGER_KEY };
    const close = (outcome: string) => run(['meeting', 'close', meeting.id, '--outcome', '-', '--json'], env, outcome);
    expect(jsonLines((await close('We use UUIDs.')).stdout)).toMatchObject([{ status: 'closed' }]);
    expect((await close('Something else')).stderr).toContain('closed');
    expect(await meeting.api('POST', '/close', { outcome: 'We use UUIDs.' })).toMatchObject({ status: 'closed' });
    expect((await ann.read()).messages).toMatchObject([{ kind: 'closed', text: expect.stringContaining('UUIDs') }]);
    expect(await ann.agent.tool('meeting_join', { seat: ann.id })).toMatchObject({ outcome: 'We use UUIDs.' });
    const { text } = await room.earshot.request('GET', `/api/meetings/${meeting.id}/export`);
    expect(text).toMatch(/Pick an id.*## Outcome.*We use UUIDs.*### /s);
  });
});
