import { describe, expect, test } from 'vitest';
import { CHATGPT, TASKS } from './support/agent.ts';
import { newStandingAgent } from './support/inbox.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();
const DOORBELL = { name: 'meeting.unread' };
const seatsIn = ({ seats }) => seats.map(({ seat }) => seat);

describe("an inbox's doorbell", () => {
  test('rings once for a burst across meetings, and names the seats that have something unread', async () => {
    const { inbox, meetings } = await newStandingAgent(room, 4, CHATGPT);
    const [early, late, forOthers] = meetings;
    await forOthers.seat('Bob');
    await early.say('from before the inbox');
    await forOthers.say('@Bob only');
    const hook = room.receiver.hook();
    await inbox.subscribe(hook.url, DOORBELL);
    await late.say('one');
    await late.say('two');
    const [ring] = await hook.takes(1);
    expect(ring.body.cursor).toBeNull();
    expect(ring.body.data).toEqual({
      meeting: late.id,
      seat: late.own.id,
      unread: 2,
      from: ['manager'],
      seats: [
        { meeting: late.id, seat: late.own.id, unread: 2 },
        { meeting: early.id, seat: early.own.id, unread: 1 },
      ],
      hasMore: false,
    });

    // A seat that stays unread keeps no other meeting from ringing.
    await late.own.read();
    await meetings[3].say('news');
    expect(seatsIn((await hook.takes(2))[1].body.data)).toEqual([meetings[3].own.id, early.own.id]);
    expect(hook.attempts).toHaveLength(2);
  });

  test('rings for a message that slipped in behind a read', async () => {
    const { inbox, meetings } = await newStandingAgent(room, 1);
    const [hook, messages] = [room.receiver.hook(), room.receiver.hook()];
    await inbox.subscribe(hook.url, DOORBELL);
    await inbox.subscribe(messages.url);
    const { seq } = await meetings[0].say('one');
    await hook.takes(1);
    await meetings[0].say('two');
    await messages.hears('two');
    await meetings[0].own.wait(seq);
    expect((await hook.takes(2))[1].body.data.unread).toBe(1);
  });
});

describe.each(['seat', 'inbox'])('the doorbell of a %s', (whose) => {
  const scene = async () => {
    const { inbox, meetings } = await newStandingAgent(room, 1);
    return { meeting: meetings[0], listener: whose === 'seat' ? meetings[0].own : inbox };
  };

  test('is pushed, with no cursor, and again for what a read has left', async () => {
    const { meeting, listener } = await scene();
    const push = await listener.stream(DOORBELL);
    await meeting.say('one');
    const { seq } = await meeting.say('two');
    await until(() => push.of('event').length === 1);
    expect(push.of('active')).toMatchObject([{ cursor: null, truncated: false }]);
    expect(push.of('event')).toMatchObject([{ cursor: null, data: { seat: meeting.own.id, unread: 2 } }]);
    await meeting.say('three');
    await meeting.own.wait(seq);
    await until(() => push.of('event').length === 2);
    expect(push.of('event')[1].data.unread).toBe(1);
    push.close();
  });

  test('is polled, and rings once until there is a reason to ring again', async () => {
    const { meeting, listener } = await scene();
    const rings = async () => (await listener.poll(null, DOORBELL)).events;
    expect(await listener.poll(null, DOORBELL)).toMatchObject({ events: [], cursor: null, hasMore: false });
    await meeting.say('one');
    const first = await until(async () => (await rings())[0]);
    expect(first.data).toMatchObject({ seat: meeting.own.id, unread: 1, from: ['manager'] });
    expect(await rings()).toEqual([]);
    await meeting.own.read();
    await meeting.say('two');
    expect((await until(async () => (await rings())[0])).eventId).not.toBe(first.eventId);
  });
});

describe('meeting_wait with no seat', () => {
  test('waits for something relevant in any seat, and answers as meeting_list does', async () => {
    const { agent, meetings } = await newStandingAgent(room, 3);
    expect(await agent.tool('meeting_wait', { timeoutSeconds: 0 })).toMatchObject({ seats: [], hasMore: false });
    await meetings[0].seat('Bob');
    const waiting = agent.tool('meeting_wait');
    await room.earshot.holding('long_poll', 1);
    await meetings[0].say('@Bob only');
    await meetings[1].say('for everyone');
    const { seats } = await waiting;
    expect(seats).toEqual((await agent.tool('meeting_list')).seats.filter(({ seat }) => seat === meetings[1].own.id));
    await meetings[1].own.read();
    expect((await agent.tool('meeting_wait', { timeoutSeconds: 0 })).seats).toEqual([]);
    expect(seatsIn(await agent.tool('meeting_wait', { only: 'all' }))).toEqual([meetings[0].own.id]);
  });

  test('finds what was unread before its first use, 20 seats at a time', async () => {
    const { agent, meetings } = await newStandingAgent(room, 23);
    await Promise.all(meetings.map((meeting) => meeting.say('early')));
    const first = await agent.tool('meeting_wait', { timeoutSeconds: 0 });
    expect([first.seats.length, first.hasMore]).toEqual([20, true]);
    await Promise.all(seatsIn(first).map((seat) => agent.tool('meeting_read', { seat })));
    const second = await agent.tool('meeting_wait', { timeoutSeconds: 0 });
    expect([new Set([...seatsIn(first), ...seatsIn(second)]).size, second.hasMore]).toEqual([23, false]);
  });

  test('is what a read then advises, also when that meeting has closed', async () => {
    const { agent, meetings } = await newStandingAgent(room, 2);
    const [heard, own] = meetings.map((meeting) => meeting.own);
    await own.wait(own.joined.after, { timeoutSeconds: 0 });
    await agent.tool('meeting_wait', { timeoutSeconds: 0 });
    await until(async () => (await heard.read()).next.includes('with no seat'));
    expect((await own.read()).next).toContain('after=');
    await meetings[0].api('POST', '/close');
    expect((await heard.read()).next).toMatch(/is closed.*with no seat/);
  });

  test('takes seat and after together or not at all', async () => {
    const { agent, meetings } = await newStandingAgent(room, 1);
    await expect(agent.tool('meeting_wait', { after: 0 })).rejects.toThrow('seat');
    await expect(agent.tool('meeting_wait', { seat: meetings[0].own.id })).rejects.toThrow('after');
  });

  test('is a task that a held poll hears end, and that only its credential can see', async () => {
    const client = { name: 'claude-code', userAgent: 'claude-code/2', extensions: [TASKS] };
    const { agent, joinNew } = await newStandingAgent(room, 0, client);
    const { taskId } = await agent.tool('meeting_wait');
    const polling = agent.rpc('tasks/get', { taskId });
    await room.earshot.holding('task', 1);
    const meeting = await joinNew();
    await meeting.say('hello');
    const { status, result } = await polling;
    expect([status, seatsIn(result.structuredContent)]).toEqual(['completed', [meeting.own.id]]);
    await meeting.own.read();
    expect((await agent.rpc('tasks/get', { taskId })).result).toEqual(result);
    const stranger = await room.earshot.newAgent(client);
    await expect(stranger.rpc('tasks/get', { taskId })).rejects.toMatchObject({ code: -32602 });
  });

  test('is replaced by a newer one, and ended by cancelling or revoking', async () => {
    const { agent, api } = await newStandingAgent(room, 1);
    const background = async () => (await agent.tool('meeting_wait', { background: true })).taskId;
    const replaced = await background();
    const longPoll = agent.tool('meeting_wait');
    await until(async () => (await agent.tool('task_status', { taskId: replaced })).status === 'cancelled');
    const taskId = await background();
    expect(await longPoll).toMatchObject({ cancelled: true, seats: [] });
    expect(await agent.tool('task_cancel', { taskId })).toMatchObject({ status: 'cancelled' });

    const last = agent.tool('meeting_wait').catch((error) => error);
    await room.earshot.holding('long_poll', 1);
    await api('DELETE');
    expect((await last).message).toContain('revoked');
  });
});
