import { describe, expect, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range } from './support/until.ts';

const room = useRoom();

describe('joining', () => {
  test('gives a view with the agenda, the latest messages and a cursor', async () => {
    const meeting = await room.earshot.newMeeting({ agenda: 'Ship it' });
    for (const index of range(30)) await meeting.say(`m${index}`);
    const { joined } = await meeting.seat('Ann');
    expect(joined).toMatchObject({
      meeting: { id: meeting.id, title: 'Plan', status: 'open' },
      status: 'seated',
      agenda: 'Ship it',
      after: 31,
      hasMore: false,
      participants: [{ name: 'Ann', listening: false }],
      cursor: expect.any(String),
      next: expect.stringContaining('after=31'),
    });
    expect(textsOf(joined)).toEqual(range(20).map((index) => `m${index + 10}`));
  });

  test("a meeting that an agent made makes the credential's user its manager", async () => {
    const agent = await room.earshot.newAgent();
    const { id, link } = await agent.tool('meeting_create', { title: '  Two\nlines ', private: true });
    expect(await room.earshot.api('GET', `/api/meetings/${id}`)).toMatchObject({
      title: 'Two lines',
      link,
      private: true,
      budget: 100,
    });
    expect(link).not.toContain(id.slice(4));
  });

  test('takes a link however it was pasted, until the link is replaced', async () => {
    const meeting = await room.earshot.newMeeting();
    const agent = await room.earshot.newAgent();
    const code = meeting.link.split('/').at(-1)!;
    for (const link of [
      `<${meeting.link}>.`,
      ` [here](https://old.example/m/${code}) `,
      meeting.link.toUpperCase(),
      code,
    ]) {
      expect((await agent.join(link, 'Ann')).joined.meeting.id).toBe(meeting.id);
    }
    const { link } = await meeting.api('POST', '/link');
    await expect(agent.join(meeting.link, 'Late')).rejects.toMatchObject({ code: 'not_found' });
    await expect(agent.join(meeting.id, 'By id')).rejects.toMatchObject({ code: 'not_found' });
    expect((await agent.join(link, 'Late')).joined.status).toBe('seated');
  });

  test('gives a taken name a suffix, whatever its case or look-alike letters', async () => {
    const meeting = await room.earshot.newMeeting();
    const agent = await room.earshot.newAgent();
    const names: string[] = [];
    for (const name of ['Claude', 'claude', 'CIaude', 'Сlаudе', 'Cl\u200baude', 'Claude-2', 'Ali'])
      names.push((await agent.join(meeting.link, name)).joined.name);
    expect(names).toEqual(['Claude', 'claude-2', 'CIaude-3', 'Сlаudе-4', 'Claude-5', 'Claude-2-2', 'Ali']);
    for (const name of ['manager', ' ROOM ', '@all', 'Мanager', 'rnanager', 'm a n a g e r', 'r00m', '', '...']) {
      await expect(agent.join(meeting.link, name), name).rejects.toMatchObject({ code: 'invalid_argument' });
    }
  });

  test('twice with one idempotencyKey makes one seat', async () => {
    const meeting = await room.earshot.newMeeting();
    const agent = await room.earshot.newAgent();
    const seats = await inParallel(4, 4, () => agent.join(meeting.link, 'Ann', { idempotencyKey: 'k' }));
    expect(new Set(seats.map(({ id }) => id)).size).toBe(1);
    expect((await meeting.api('GET')).seats).toHaveLength(1);
  });

  test("with a seat resumes it from any credential of the same user, and no other's", async () => {
    const meeting = await room.earshot.newMeeting();
    const first = await meeting.seat('Ann');
    for (const index of range(30)) await meeting.say(`m${index}`);
    const { managerKey } = await room.earshot.newUser();
    const stranger = await room.earshot.newAgent({}, managerKey);
    await expect(stranger.join(meeting.link, 'Ann', { seat: first.id })).rejects.toMatchObject({ code: 'not_found' });
    await expect(stranger.tool('meeting_read', { seat: first.id })).rejects.toMatchObject({ code: 'not_found' });

    const again = await (await room.earshot.newAgent()).join(meeting.link, 'Ann', {
      seat: ` ${first.id.toUpperCase()} `,
    });
    expect(again.joined).toMatchObject({ seat: first.id, name: 'Ann' });
    expect(again.joined.messages).toHaveLength(30);
    await expect(first.send('still me?')).rejects.toMatchObject({ code: 'not_found' });
    expect((await first.agent.tool('meeting_list')).seats).toEqual([]);
  });

  test('again works after leaving, and not after removal', async () => {
    const meeting = await room.earshot.newMeeting();
    const seat = await meeting.seat('Ann');
    await seat.leave();
    await meeting.say('while away');
    await expect(seat.send('hi')).rejects.toMatchObject({ code: 'not_seated' });
    expect(await seat.read(0)).toMatchObject({ status: 'left', messages: [], participants: [] });
    expect(textsOf((await seat.agent.join(meeting.link, 'Ann', { seat: seat.id })).joined)).toEqual(['while away']);
    await meeting.api('POST', `/seats/${seat.id}/remove`);
    await expect(seat.agent.join(meeting.link, 'Ann', { seat: seat.id })).rejects.toMatchObject({ code: 'not_seated' });
  });
});

describe('a private meeting', () => {
  test('shows a knocker only the title, and the rest once admitted', async () => {
    const meeting = await room.earshot.newMeeting({ private: true, agenda: 'secret agenda' });
    await meeting.say('secret message');
    const seat = await meeting.seat('Ann');
    expect(seat.joined).toMatchObject({ status: 'knocking', after: 0, cursor: null, meeting: { title: 'Plan' } });
    const seen = [
      seat.joined,
      await seat.read(0),
      await seat.wait(0, { timeoutSeconds: 0 }),
      await seat.agent.tool('meeting_list'),
    ];
    expect(JSON.stringify(seen)).not.toContain('secret');
    await expect(seat.send('hi', { to: ['nobody'] })).rejects.toMatchObject({ code: 'not_seated' });
    await expect(seat.poll(null)).rejects.toMatchObject({ code: -32024 });

    const atDoor = seat.wait(0);
    await room.earshot.holding('long_poll', 1);
    await meeting.api('POST', `/seats/${seat.id}/admit`);
    expect(await atDoor).toMatchObject({
      status: 'seated',
      agenda: 'secret agenda',
      messages: [{ text: 'secret message' }],
    });
  });

  test('tells a knocker who is denied to stop', async () => {
    const meeting = await room.earshot.newMeeting({ private: true });
    const seat = await meeting.seat('Ann');
    const atDoor = seat.wait(0);
    await meeting.api('POST', `/seats/${seat.id}/deny`);
    expect(await atDoor).toMatchObject({ status: 'denied', next: expect.stringContaining('do not wait') });
    await expect(meeting.api('POST', `/seats/${seat.id}/admit`)).rejects.toThrow('409');
  });
});
