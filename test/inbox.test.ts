import { describe, expect, test } from 'vitest';
import { inboxIdOf } from '../src/base/ids.ts';
import { Agent, CHATGPT } from './support/agent.ts';
import { inboxOf, newStandingAgent } from './support/inbox.ts';
import { verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50,50,50' });
const textsIn = (events) => events.map(({ data }) => data.message.text);
const keysWith = (text: string) => room.earshot.withRedis((redis) => redis.keys(`*${text}*`));

describe('a subscription with no seat', () => {
  test.each([
    ['final', {}],
    ['draft', CHATGPT],
  ])(
    'hears earlier and later seats as each seat would, and outlives a meeting (%s dialect)',
    async (dialect, client) => {
      const { inbox, meetings, joinNew } = await newStandingAgent(room, 1, client);
      const [first] = meetings;
      const [hook, seatHook] = [room.receiver.hook(), room.receiver.hook()];
      await first.say('before');
      await inbox.subscribe(hook.url);
      await first.own.subscribe(seatHook.url);
      await first.own.send('my own');
      await first.say('@Ann one');
      const [[heard], [direct]] = [await hook.takes(1), await seatHook.takes(1)];
      expect(heard.body).toMatchObject({ name: direct.body.name, timestamp: direct.body.timestamp });
      expect(heard.body.data).toEqual(direct.body.data);
      expect(verifies(heard)).toBe(true);
      expect(heard.body.eventId === heard.headers['webhook-id']).toBe(dialect === 'draft');

      await first.api('POST', '/close');
      await hook.takes(2);
      await first.api('DELETE');
      const later = await joinNew();
      await later.say('two');
      expect((await hook.hears('two')).body.data).toMatchObject({ meeting: later.id, seat: later.own.id });
      expect(hook.texts).toEqual(['@Ann one', 'The manager closed the meeting.', 'two']);
      expect(hook.attempts).toHaveLength(3);
    },
  );

  test('has one cursor for poll, push and webhook', async () => {
    const { inbox, meetings } = await newStandingAgent(room, 3);
    const { cursor } = await inbox.poll(null);
    const push = await inbox.stream({ cursor });
    for (const [index, meeting] of meetings.entries()) {
      await meeting.say(`m${index}`);
      await until(() => push.of('event').length > index);
    }
    push.close();
    const page = await inbox.poll(cursor, { maxEvents: 2 });
    expect([textsIn(page.events), page.hasMore]).toEqual([['m0', 'm1'], true]);
    expect(page.events[0].eventId).toBe(push.of('event')[0].eventId);
    const hook = room.receiver.hook();
    await inbox.subscribe(hook.url, { cursor: page.cursor });
    await hook.hears('m2');
    expect(hook.texts).toEqual(['m2']);
    await expect(inbox.poll(meetings[0].own.joined.cursor)).rejects.toMatchObject({ code: -32602 });
  });

  test('filters by only, tells of participants, and keeps two seats in one meeting apart', async () => {
    const { agent, inbox, meetings } = await newStandingAgent(room, 1);
    const { cursor } = await inbox.poll(null);
    const twin = await agent.join(meetings[0].link, 'Twin');
    const bob = await meetings[0].seat('Bob');
    await bob.send('@Twin for you');
    const polled = (count, more = {}) =>
      until(() => inbox.poll(cursor, more).then(({ events }) => events.length === count && events));
    expect(new Set((await polled(2)).map(({ eventId }) => eventId)).size).toBe(2);
    expect(await polled(1, { only: 'relevant' })).toMatchObject([{ data: { seat: twin.id, addressedToYou: true } }]);
    const arrivals = await polled(3, { name: 'meeting.participant' });
    expect(arrivals.map(({ data }) => data.name).sort()).toEqual(['Bob', 'Bob', 'Twin']);
  });

  test('hears a private meeting only once the seat is let in', async () => {
    const { inbox, joinNew } = await newStandingAgent(room, 0);
    const hook = room.receiver.hook();
    await inbox.subscribe(hook.url);
    const meeting = await joinNew({ private: true });
    await meeting.say('secret');
    await meeting.api('POST', `/seats/${meeting.own.id}/admit`);
    await meeting.say('welcome');
    await hook.hears('welcome');
    expect(hook.texts).toEqual(['welcome']);
  });

  test.each(['removed', 'left', 'deleted', 'resumed'])(
    'never shows what was owed to a seat that is %s',
    async (how) => {
      const { inbox, meetings } = await newStandingAgent(room, 2);
      const [lost, kept] = meetings;
      const hook = room.receiver.hook(() => 503);
      const { cursor } = await inbox.subscribe(hook.url);
      await lost.say('owed');
      await until(() => hook.attempts.length > 5);
      const heir = await room.earshot.newAgent();
      const heirsCursor = (await inboxOf(heir).poll(null)).cursor;
      if (how === 'removed') await lost.api('POST', `/seats/${lost.own.id}/remove`);
      if (how === 'left') await lost.own.leave();
      if (how === 'deleted') await lost.api('DELETE');
      if (how === 'resumed') await heir.join(lost.link, 'Ann', { seat: lost.own.id });
      if (how !== 'deleted') await lost.say('afterwards');
      await kept.say('kept');
      await until(() => hook.attempts.some(({ text }) => text === 'kept'));
      hook.respond = () => 200;
      await hook.hears('kept');
      expect(hook.texts).toEqual(['kept']);
      expect(textsIn((await inbox.poll(cursor)).events)).toEqual(['kept']);
      expect(textsIn((await inboxOf(heir).poll(heirsCursor)).events)).toEqual(how === 'resumed' ? ['afterwards'] : []);
    },
  );

  test('makes each seat count as listening while it lasts', async () => {
    const { inbox, meetings } = await newStandingAgent(room, 1);
    const bob = await meetings[0].seat('Bob');
    const listeningBy = async () => (await meetings[0].api('GET')).seats[0].listeningBy.join();
    const hook = room.receiver.hook();
    await inbox.subscribe(hook.url);
    await until(async () => (await listeningBy()) === 'webhook');
    expect((await bob.send('one')).notListening).not.toContain('Ann');
    await inbox.unsubscribe(hook.url);
    await until(async () => (await listeningBy()) === '');
    expect((await bob.send('two')).notListening).toContain('Ann');
  });

  test('is refused to a seat token, and stores nothing for a credential that never asks', async () => {
    const { agent, meetings } = await newStandingAgent(room, 1);
    const { token } = await room.earshot.api('POST', `${new URL(meetings[0].link).pathname}/join`, { name: 'Guest' });
    await expect(inboxOf(new Agent(agent.url, token)).poll(null)).rejects.toThrow('has no inbox');
    expect(await keysWith(inboxIdOf(agent.keyId))).toEqual([]);
    expect(await keysWith(`${meetings[0].id}:lanes`)).toEqual([]);
  });

  test.each(['revoking its key', 'removing its user'])('is ended and deleted by %s', async (how) => {
    const user = await room.earshot.newUser();
    const agent = await room.earshot.newAgent({}, user.managerKey);
    const meeting = await room.earshot.newMeeting();
    await agent.join(meeting.link, 'Ann');
    const hook = room.receiver.hook();
    await inboxOf(agent).subscribe(hook.url);
    const push = await inboxOf(agent).stream();
    await meeting.say('one');
    await hook.takes(1);
    if (how === 'removing its user') await room.earshot.api('DELETE', `/api/users/${user.id}`);
    else await room.earshot.api('DELETE', `/api/keys/${agent.keyId}`, undefined, user.managerKey);

    const error = { data: { reason: 'The credential was revoked.' } };
    expect((await hook.takes(2))[1].body).toMatchObject({ type: 'terminated', error });
    await push.ended;
    expect(push.of('terminated')).toMatchObject([{ error }]);
    for (const left of [inboxIdOf(agent.keyId), `inbox-of:${agent.keyId}`, `${meeting.id}:subscriptions`])
      await until(async () => (await keysWith(left)).length === 0);
  });
});
