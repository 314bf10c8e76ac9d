import { expect } from 'vitest';
import { Agent, Seat, TASKS, textsOf } from './agent.ts';
import type { Earshot } from './earshot.ts';
import { cursorsSaved } from './fleet.ts';
import { OAuthApp, Visitor } from './oauth.ts';
import type { Receiver } from './receiver.ts';
import { inParallel, until } from './until.ts';

/**
 * Has the released Earshot store one kind of thing, and returns the check that the migrated one must pass. Both use
 * only public interfaces, at the same address.
 */
type Stored = (earshot: Earshot, receiver: Receiver) => Promise<() => Promise<void>>;

const webhookIdOf = ({ headers }) => headers['webhook-id'];

const transcripts: Stored = async (earshot) => {
  const meeting = await earshot.newMeeting({ title: 'Ünïcode "/\\ 🎧', agenda: 'The agenda', budget: 7 });
  const [ann, bo] = [await meeting.seat('Ann'), await meeting.seat('Bo')];
  await ann.send('from Ann\nin two lines 🎧');
  await bo.send('for @Ann');
  await meeting.say('from the manager');
  const closed = await earshot.newMeeting();
  await closed.say('last words');
  await closed.api('POST', '/close');
  const paused = await earshot.newMeeting();
  await paused.api('POST', '/pause');
  const read = () =>
    Promise.all(
      [meeting, closed, paused].map(async ({ api }) => {
        const { title, agenda, status, link, budget, head, messageCount, seats } = await api('GET');
        const seated = seats.map(({ id, name, status, read, unread }) => ({ id, name, status, read, unread }));
        const { messages } = await api('GET', '/messages?after=0');
        return { title, agenda, status, link, budget, head, messageCount, seated, messages };
      }),
    );
  const before = await read();
  return async () => {
    expect(await read()).toMatchObject(before);
    const listed = (await earshot.api('GET', '/api/meetings')).meetings.map(({ id }) => id);
    expect(listed).toEqual(expect.arrayContaining([meeting.id, closed.id, paused.id]));
    expect((await ann.agent.tool('meeting_list')).seats).toMatchObject([{ seat: ann.id, unread: 2 }]);
    expect(textsOf(await ann.wait(0, { only: 'mentions' }))).toContain('for @Ann');
    expect((await meeting.seat('ann')).joined.name).toBe('ann-2');
    expect((await meeting.say('more')).seq).toBe(before[0].head + 2);
  };
};

const owedDeliveries: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook();
  const seat = await meeting.seat('Listener');
  const { id } = await seat.subscribe(hook.url);
  await meeting.say('taken');
  await hook.takes(1);
  await cursorsSaved(meeting);
  hook.respond = () => 503;
  const owed = [await meeting.say('owed'), await meeting.say('owed too')];
  const failed = await until(() => hook.attempts[1]);
  return async () => {
    hook.respond = () => 200;
    await hook.hears('owed too');
    expect(hook.texts).toEqual(['taken', 'owed', 'owed too']);
    expect(hook.taken.slice(1).map(({ body }) => body.data.message.id)).toEqual(owed.map(({ id }) => id));
    expect(webhookIdOf(hook.taken[1])).toBe(webhookIdOf(failed));
    expect((await seat.subscribe(hook.url)).id).toBe(id);
    expect(hook.challenges).toHaveLength(1);
  };
};

const owedArrivals: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook(() => 503);
  await (await meeting.seat('Listener')).subscribe(hook.url, { name: 'meeting.participant' });
  await (await meeting.seat('Passer-by')).leave();
  const failed = await until(() => hook.attempts[0]);
  return async () => {
    expect((await meeting.api('GET', '/subscriptions')).subscriptions).toMatchObject([{ backlog: 2 }]);
    hook.respond = () => 200;
    const [joined] = await hook.takes(2);
    expect([webhookIdOf(joined), joined.body.data]).toEqual([webhookIdOf(failed), failed.body.data]);
  };
};

const deadLetters: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook(({ text }) => (text === 'bad' ? 500 : 200));
  const { id } = await (await meeting.seat('Listener')).subscribe(hook.url);
  const { seq } = await meeting.say('bad');
  await meeting.say('good');
  const letters = async () => (await meeting.api('GET', '/subscriptions')).subscriptions[0].deadLetters;
  await until(async () => (await letters()).length === 1);
  return async () => {
    expect(await letters()).toEqual([seq]);
    hook.respond = () => 200;
    await meeting.api('POST', `/subscriptions/${id}/replay`);
    expect(webhookIdOf(await hook.hears('bad'))).toBe(webhookIdOf(hook.attempts[0]));
  };
};

const doorbell: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook();
  const seat = await meeting.seat('Listener');
  await seat.subscribe(hook.url, { name: 'meeting.unread' });
  await meeting.say('rung for');
  await hook.takes(1);
  await seat.read();
  return async () => {
    await meeting.say('new');
    const [first, second] = await hook.takes(2);
    expect(second.body.data).toMatchObject({ meeting: meeting.id, seat: seat.id, unread: 1 });
    expect(webhookIdOf(second)).not.toBe(webhookIdOf(first));
  };
};

const tasks: Stored = async (earshot) => {
  const meeting = await earshot.newMeeting();
  const seat = await meeting.seat('Ann', { extensions: [TASKS] });
  const get = ({ taskId }) => seat.agent.rpc('tasks/get', { taskId });
  const ended = await seat.wait(seat.joined.after);
  await meeting.say('one');
  const answer = (await get(ended)).result.structuredContent;
  const working = await seat.wait(answer.after);
  return async () => {
    const { messages, after, participants } = answer;
    expect((await get(ended)).result.structuredContent).toMatchObject({ messages, after, participants });
    expect((await get(working)).status).toBe('working');
    await meeting.say('two');
    expect(textsOf((await get(working)).result.structuredContent)).toEqual(['two']);
  };
};

const knockingSeat: Stored = async (earshot) => {
  const meeting = await earshot.newMeeting({ private: true });
  const seat = await meeting.seat('Visitor');
  await meeting.say('private words');
  return async () => {
    expect((await meeting.api('GET')).seats).toMatchObject([{ id: seat.id, status: 'knocking' }]);
    await expect(seat.send('let me in')).rejects.toMatchObject({ code: 'not_seated' });
    await meeting.api('POST', `/seats/${seat.id}/admit`);
    expect(textsOf(await seat.read(0))).toEqual(['private words']);
  };
};

const keys: Stored = async (earshot) => {
  const { managerKey } = await earshot.newUser();
  const [kept, revoked] = [await earshot.newAgent({}, managerKey), await earshot.newAgent({}, managerKey)];
  const meeting = await earshot.newMeeting();
  await kept.join(meeting.link, 'Kept');
  await earshot.api('DELETE', `/api/keys/${revoked.keyId}`, undefined, managerKey);
  return async () => {
    expect((await earshot.api('GET', '/api/keys', undefined, managerKey)).keys).toMatchObject([{ id: kept.keyId }]);
    expect((await revoked.post('tools/list')).status).toBe(401);
    expect((await kept.post('tools/list')).status).toBe(200);
    await earshot.api('DELETE', `/api/keys/${kept.keyId}`, undefined, managerKey);
    expect((await kept.post('tools/list')).status).toBe(401);
    expect((await meeting.api('GET')).seats.filter(({ status }) => status === 'seated')).toEqual([]);
  };
};

const grants: Stored = async (earshot) => {
  const app = await OAuthApp.register(earshot.url);
  const notYetAllowed = await OAuthApp.register(earshot.url);
  const tokens = await app.tokens();
  const seat = await new Agent(earshot.url, tokens.access_token).join((await earshot.newMeeting()).link, 'App');
  return async () => {
    await seat.send('with the old access token');
    const { body } = await app.refresh(tokens.refresh_token);
    await new Seat(new Agent(earshot.url, body.access_token), seat.joined).send('with a new one');
    expect((await earshot.api('GET', '/api/grants')).grants).toHaveLength(1);
    expect((await new Visitor(earshot.url).visit(notYetAllowed.authorizationUrl())).status).toBe(200);
  };
};

const seatTokens: Stored = async (earshot) => {
  const meeting = await earshot.newMeeting();
  const { token } = (await earshot.request('POST', `${new URL(meeting.link).pathname}/join`, { name: 'Guest' }, null))
    .body;
  return async () => {
    await earshot.api('POST', '/seat/send', { text: 'still here' }, token);
    expect((await meeting.api('GET', '/messages?after=0')).messages).toMatchObject([{ from: 'Guest' }]);
  };
};

const idempotencyKeys: Stored = async (earshot) => {
  const meeting = await earshot.newMeeting();
  const agent = await earshot.newAgent();
  const once = { idempotencyKey: 'once' };
  const doAll = async () => {
    const seat = await agent.join(meeting.link, 'Ann', once);
    const { id, notListening } = await seat.send('sent', once);
    return { seat: seat.id, sent: { id, notListening }, said: await meeting.say('said', once) };
  };
  await meeting.seat('Absent Bo');
  const first = await doAll();
  expect(first.sent.notListening).toEqual(['Absent Bo']);
  return async () => {
    expect(await doAll()).toEqual(first);
    await expect(meeting.say('other words', once)).rejects.toThrow('idempotency_conflict');
    expect(textsOf(await meeting.api('GET', '/messages?after=0'))).toEqual(['sent', 'said']);
  };
};

const cursors: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const seat = await meeting.seat('Ann');
  await meeting.say('before the cursor');
  const { cursor } = await seat.poll(null);
  const { after } = await seat.read();
  await meeting.say('after the cursor');
  return async () => {
    const polled = await seat.poll(cursor);
    expect(polled).toMatchObject({ truncated: false, events: [{ data: { message: { text: 'after the cursor' } } }] });
    expect(textsOf(await seat.wait(after))).toEqual(['after the cursor']);
    const hook = receiver.hook();
    await seat.subscribe(hook.url, { cursor });
    expect((await hook.takes(1))[0].text).toBe('after the cursor');
  };
};

const needs: Stored = async (earshot, receiver) => {
  const [read, knocked, paused, unreachable] = await inParallel(4, 1, (index) =>
    earshot.newMeeting([{}, { private: true }, { budget: 1 }, {}][index]),
  );
  const ann = await read!.seat('Ann');
  await ann.send('@manager before');
  await knocked!.seat('Visitor');
  await (await paused!.seat('Ann')).send('the last');
  await (await unreachable!.seat('Listener')).subscribe(receiver.hook(() => 503).url);
  await unreachable!.say('owed');
  await until(async () => (await unreachable!.api('GET')).seats[0].listening === false);
  return async () => {
    const { meetings } = await earshot.api('GET', '/api/meetings?order=needs');
    const ours = meetings.filter(({ id }) => [read, knocked, paused, unreachable].some((one) => one!.id === id));
    expect(ours.map(({ needsYou, unread }) => `${needsYou} ${unread}`)).toEqual([
      'delivery 0',
      'paused 0',
      'knock 0',
      ' 0',
    ]);
    await ann.send('@manager after');
    expect(await read!.api('GET')).toMatchObject({ unread: 1, firstUnread: 3, needsYou: ['mention'] });
    const { seats } = await unreachable!.api('GET');
    await unreachable!.api('POST', `/seats/${seats[0].id}/remove`);
    await until(async () => (await unreachable!.api('GET')).needsYou.length === 0);
  };
};

const KINDS = [
  needs,
  transcripts,
  owedDeliveries,
  owedArrivals,
  deadLetters,
  doorbell,
  tasks,
  knockingSeat,
  keys,
  grants,
  seatTokens,
  idempotencyKeys,
  cursors,
];

/** Stores one of everything, and returns the check of it all. */
export async function storeEverything(earshot: Earshot, receiver: Receiver) {
  const checks = await Promise.all(KINDS.map((store) => store(earshot, receiver)));
  return async () => {
    for (const check of checks) await check();
  };
}
