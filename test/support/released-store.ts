import { expect } from 'vitest';
import { Agent, EVENTS, Seat, TASKS, textsOf } from './agent.ts';
import type { Earshot, Meeting } from './earshot.ts';
import { cursorsSaved } from './fleet.ts';
import { OAuthApp, Visitor } from './oauth.ts';
import type { Receiver } from './receiver.ts';
import { inParallel, until } from './until.ts';

/**
 * Has the released Earshot store one kind of thing, and returns the check that the migrated one must pass. Both use
 * only public interfaces, at the same address.
 */
type Stored = (earshot: Earshot, receiver: Receiver) => Promise<() => Promise<void>>;

/** After a 503 a later event may follow the probe, and would come first if the callback were mended between the two. */
const DOWN_FOR_EVERY_EVENT = () => 429;

const webhookIdOf = ({ headers }) => headers['webhook-id'];
const healthIn = async (meeting: Meeting) => (await meeting.api('GET', '/subscriptions')).subscriptions[0];

/** A webhook that has given up on the message "bad", and goes on failing it. */
async function withDeadLetter(earshot: Earshot, receiver: Receiver) {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook(({ text }) => (text === 'bad' ? 500 : 200));
  const { id } = await (await meeting.seat('Listener')).subscribe(hook.url);
  const { seq } = await meeting.say('bad');
  await meeting.say('good');
  const letters = async () => (await healthIn(meeting)).deadLetters;
  await until(async () => (await letters()).length === 1);
  return { meeting, hook, seq, letters, replay: () => meeting.api('POST', `/subscriptions/${id}/replay`) };
}

/** A webhook that is retrying the message "bad", and answers any notice with `noticeStatus`. */
async function withFailingEvent(earshot: Earshot, receiver: Receiver, noticeStatus: number) {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook(({ text }) => (text ? 500 : noticeStatus));
  const { id } = await (await meeting.seat('Listener')).subscribe(hook.url);
  await meeting.say('bad');
  await until(async () => (await healthIn(meeting)).failing.length === 1);
  const skip = () => meeting.api('POST', `/subscriptions/${id}/skip`);
  /** Mends the callback, which must get a gap in place of "bad". */
  const expectGap = async () => {
    hook.respond = () => 200;
    await meeting.say('next');
    await hook.hears('next');
    await hook.takes(2);
    expect(hook.taken.map(({ text, body }) => text ?? body.type).sort()).toEqual(['gap', 'next']);
    return hook.taken.find(({ text }) => !text)!;
  };
  return { hook, skip, expectGap };
}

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
  hook.respond = DOWN_FOR_EVERY_EVENT;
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
  const hook = receiver.hook(DOWN_FOR_EVERY_EVENT);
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

/** A 500 moves the cursor past its event, which only the list of retries then remembers. An outage does not. */
const failingMentions: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook(() => 500);
  const [seat, other] = [await meeting.seat('Listener'), await meeting.seat('Other')];
  const { id } = await seat.subscribe(hook.url, { only: 'mentions' });
  for (const text of ['@Listener 1', 'aside', '@Listener 2']) await other.send(text);
  await until(async () => (await healthIn(meeting)).failing.length === 2);
  const { failing } = await healthIn(meeting);
  const failed = hook.attempts[0];
  return async () => {
    expect(await healthIn(meeting)).toMatchObject({ id, only: 'mentions', failing, backlog: 2, deadLetters: [] });
    hook.respond = () => 200;
    await hook.takes(2);
    for (const text of ['another aside', '@Listener 3']) await other.send(text);
    await hook.hears('@Listener 3');
    expect(hook.texts.toSorted()).toEqual(['@Listener 1', '@Listener 2', '@Listener 3']);
    expect(webhookIdOf(await hook.hears('@Listener 1'))).toBe(webhookIdOf(failed));
    expect((await seat.subscribe(hook.url, { only: 'mentions' })).id).toBe(id);
  };
};

/** It has been replayed once in vain. That replay must not be applied again, nor the next be taken for it. */
const deadLetters: Stored = async (earshot, receiver) => {
  const { meeting, hook, seq, letters, replay } = await withDeadLetter(earshot, receiver);
  const tries = () => hook.attempts.filter(({ text }) => text === 'bad').length;
  const triesBefore = tries();
  await replay();
  await until(async () => tries() > triesBefore && (await letters()).length === 1);
  return async () => {
    await meeting.say('later');
    await hook.hears('later');
    expect([await letters(), tries()]).toEqual([[seq], triesBefore + 1]);
    hook.respond = () => 200;
    await replay();
    expect(webhookIdOf(await hook.hears('bad'))).toBe(webhookIdOf(hook.attempts[0]));
  };
};

const replayUnderWay: Stored = async (earshot, receiver) => {
  const { meeting, hook, replay } = await withDeadLetter(earshot, receiver);
  hook.respond = DOWN_FOR_EVERY_EVENT;
  await replay();
  await until(async () => (await healthIn(meeting)).lastError === 'http_4xx');
  return async () => {
    expect(await healthIn(meeting)).toMatchObject({ backlog: 1, deadLetters: [] });
    hook.respond = () => 200;
    expect(webhookIdOf(await hook.hears('bad'))).toBe(webhookIdOf(hook.attempts[0]));
  };
};

const owedGap: Stored = async (earshot, receiver) => {
  const { hook, skip, expectGap } = await withFailingEvent(earshot, receiver, 503);
  await skip();
  const failed = await until(() => hook.attempts.find(({ body }) => body.type === 'gap'));
  return async () => expect(webhookIdOf(await expectGap())).toBe(webhookIdOf(failed));
};

const postponedTermination: Stored = async (earshot, receiver) => {
  const meeting = await earshot.newMeeting();
  const hook = receiver.hook((_, response) => void response.writeHead(503, { 'retry-after': '3600' }).end());
  const witness = receiver.hook();
  const seat = await meeting.seat('Removed');
  await seat.subscribe(hook.url);
  await (await meeting.seat('Witness')).subscribe(witness.url);
  await meeting.api('POST', `/seats/${seat.id}/remove`);
  await until(() => hook.attempts[0]);
  return async () => {
    // A meeting's lanes start together, so the other has had its turn once the witness has had two.
    for (const text of ['one', 'two']) {
      await meeting.say(text);
      await witness.hears(text);
    }
    expect(hook.attempts.map(({ body }) => body.type)).toEqual(['terminated']);
  };
};

/** What is said, and how many of those messages are relevant to Ann, Bo and Cy, and how many mention each. */
const CONVERSATIONS = [
  { said: ['Ann: for @Bo'], relevant: [0, 1, 0], mentions: [0, 1, 0] },
  { said: ['Ann: for @manager'], relevant: [0, 0, 0], mentions: [0, 0, 0] },
  { said: ['Ann: for @Bo and @all'], relevant: [0, 1, 1], mentions: [0, 1, 1] },
  { said: ['Ann: I am @Ann'], relevant: [0, 1, 1], mentions: [0, 0, 0] },
  { said: ['manager: for @Bo'], relevant: [0, 1, 0], mentions: [1, 1, 1] },
  { said: ['Cy: for nobody', 'Ann: for @Bo'], relevant: [1, 2, 0], mentions: [0, 1, 0] },
];

const addressedMessages: Stored = async (earshot) => {
  const names = ['Ann', 'Bo', 'Cy'];
  const checks = await inParallel(CONVERSATIONS.length, 2, async (index) => {
    const { said, relevant, mentions } = CONVERSATIONS[index];
    const meeting = await earshot.newMeeting();
    const agent = await earshot.newAgent({ extensions: [EVENTS, TASKS] });
    const seats = await inParallel(names.length, 1, (place) => agent.join(meeting.link, names[place]));
    for (const [speaker, text] of said.map((line) => line.split(': '))) {
      await (seats[names.indexOf(speaker)]?.send(text) ?? meeting.say(text));
    }
    const unread = (only: string) =>
      Promise.all(
        seats.map(
          async (seat) => (await seat.poll(null, { name: 'meeting.unread', only })).events[0]?.data.unread ?? 0,
        ),
      );
    // A wait that has nothing to end for becomes a task.
    const endsAtOnce = async (seat: Seat) => !(await seat.wait(seat.joined.after, { only: 'relevant' })).taskId;
    return async () => {
      const counted = { said, relevant: await unread('relevant'), mentions: await unread('mentions') };
      const woken = await Promise.all(seats.map(endsAtOnce));
      expect({ ...counted, woken }).toEqual({ said, relevant, mentions, woken: relevant.map(Boolean) });
    };
  });
  return async () => {
    for (const check of checks) await check();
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
  failingMentions,
  deadLetters,
  replayUnderWay,
  owedGap,
  postponedTermination,
  addressedMessages,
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

/** Stores a replay and a skip that no worker has applied, and returns their check. `earshot` has the role `api`. */
export async function storeQueuedActions(earshot: Earshot, receiver: Receiver, worker: Earshot) {
  const [dead, failing] = await Promise.all([
    withDeadLetter(earshot, receiver),
    withFailingEvent(earshot, receiver, 200),
  ]);
  await worker.child.stop();
  dead.hook.respond = () => 200;
  await dead.replay();
  await failing.skip();
  return async () => {
    expect(await dead.letters()).toEqual([]);
    expect(webhookIdOf(await dead.hook.hears('bad'))).toBe(webhookIdOf(dead.hook.attempts[0]));
    await failing.expectGap();
  };
}
