import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { run } from './support/command.ts';
import { MANAGER_KEY, type Meeting } from './support/earshot.ts';
import { call } from './support/http.ts';
import { newStandingAgent } from './support/inbox.ts';
import { useRoom } from './support/room.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '20,20' });

/** As the list has them, which has to agree with the meeting's own answer. */
async function needsOf(meeting: Meeting) {
  const { meetings } = await room.earshot.api('GET', '/api/meetings?needsYou=true');
  const listed = meetings.find(({ id }) => id === meeting.id)?.needsYou ?? [];
  expect((await meeting.api('GET')).needsYou).toEqual(listed);
  return listed;
}

describe("the manager's read position", () => {
  test('counts what others said, and clears only the mentions that it passes', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    await meeting.say('@manager a note to myself');
    await meeting.api('POST', '/pause');
    await meeting.api('POST', '/resume');
    expect(await meeting.api('GET')).toMatchObject({ read: 0, unread: 0, firstUnread: null, needsYou: [] });

    await ann.send('@all `@manager` is not a mention');
    await ann.send('@manager done', { quiet: true });
    await ann.send('@manager I am blocked');
    await ann.send('still', { to: 'manager' });
    await meeting.say('Speaking is not reading.');
    expect(await meeting.api('GET')).toMatchObject({ unread: 4, firstUnread: 5, needsYou: ['mention'] });
    expect(await meeting.api('POST', '/read', { after: 7 })).toEqual({ read: 7, unread: 1, needsYou: ['mention'] });
    expect(await meeting.api('POST', '/read', { after: 8 })).toEqual({ read: 8, unread: 0, needsYou: [] });
    expect(await meeting.api('POST', '/read', { after: 2 })).toEqual({ read: 8, unread: 0, needsYou: [] });
    await ann.send('@manager done', { quiet: true });
    expect(await meeting.api('GET')).toMatchObject({ unread: 1, needsYou: [] });
  });

  test("cannot pass the end of the log, or be moved by another user's key", async () => {
    const meeting = await room.earshot.newMeeting();
    const read = async (body, key?) =>
      (await room.earshot.request('POST', `/api/meetings/${meeting.id}/read`, body, key)).status;
    const { managerKey } = await room.earshot.newUser();
    expect([await read({ after: 1 }), await read({}), await read({ after: 0 }, managerKey)]).toEqual([400, 400, 404]);
  });
});

describe('a need', () => {
  test('knock lasts until the last at the door is answered or gone', async () => {
    const meeting = await room.earshot.newMeeting({ private: true });
    const [ann, bob, cy] = [await meeting.seat('Ann'), await meeting.seat('Bob'), await meeting.seat('Cy')];
    await ann.agent.join(meeting.link, 'Ann', { seat: ann.id });
    await bob.leave();
    await meeting.api('POST', `/seats/${ann.id}/admit`);
    expect(await needsOf(meeting)).toEqual(['knock']);
    await meeting.api('POST', `/seats/${cy.id}/deny`);
    expect(await needsOf(meeting)).toEqual([]);
  });

  test.each([
    ['speaks', '/messages'],
    ['resumes', '/resume'],
    ['pauses it themselves', '/pause'],
  ])('paused lasts until the manager %s', async (_, path) => {
    const meeting = await room.earshot.newMeeting({ budget: 1 });
    await (await meeting.seat('Ann')).send('one');
    expect(await needsOf(meeting)).toEqual(['paused']);
    await meeting.api('POST', path, { text: 'Go on.' });
    expect(await needsOf(meeting)).toEqual([]);
  });

  test('empty comes when the last agent leaves, and not when the manager removes it', async () => {
    const meeting = await room.earshot.newMeeting();
    const [ann, bob] = [await meeting.seat('Ann'), await meeting.seat('Bob')];
    await ann.leave();
    expect(await needsOf(meeting)).toEqual([]);
    await bob.leave();
    expect(await needsOf(meeting)).toEqual(['empty']);
    const cy = await meeting.seat('Cy');
    await meeting.api('POST', `/seats/${cy.id}/remove`);
    expect(await needsOf(meeting)).toEqual([]);
  });

  test('delivery lasts while a subscription is suspended', async () => {
    const meeting = await room.earshot.newMeeting();
    const [annsHook, bobsHook] = [room.receiver.hook(() => 503), room.receiver.hook(() => 503)];
    const [ann, bob] = [await meeting.seat('Ann'), await meeting.seat('Bob')];
    const becomes = (needs) => until(async () => String(await needsOf(meeting)) === needs);
    await ann.subscribe(annsHook.url);
    await meeting.say('one');
    await becomes('delivery');
    annsHook.respond = () => 200;
    await becomes('');
    await bob.subscribe(bobsHook.url);
    await meeting.say('two');
    await becomes('delivery');
    await bob.unsubscribe(bobsHook.url);
    await becomes('');
  });

  test("delivery is in each meeting of a credential whose inbox can't be reached", async () => {
    const { inbox, meetings } = await newStandingAgent(room, 2);
    const hook = room.receiver.hook(() => 503);
    const becomes = (...needs) => until(async () => String(await Promise.all(meetings.map(needsOf))) === String(needs));
    await inbox.subscribe(hook.url);
    await meetings[0].say('one');
    await becomes('delivery', 'delivery');

    meetings.push(await room.earshot.newMeeting());
    await inbox.agent.join(meetings[2].link, 'Later');
    await meetings[1].api('POST', `/seats/${(await meetings[1].api('GET')).seats[0].id}/remove`);
    await becomes('delivery', '', 'delivery');
    hook.respond = () => 200;
    await becomes('', '', '');
  }, 60_000);

  test('question lasts until the last one is answered', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    for (const title of ['One', 'Two']) {
      const { assignment } = await meeting.api('POST', '/assignments', { title });
      for (const step of [{ action: 'claim' }, { action: 'ask', text: 'Which?' }])
        await ann.agent.tool('meeting_work', { seat: ann.id, assignment, ...step });
    }
    await meeting.api('POST', '/assignments/1/answer', { text: 'That.' });
    expect(await needsOf(meeting)).toContain('question');
    await meeting.api('POST', '/assignments/2/cancel');
    expect(await needsOf(meeting)).not.toContain('question');
  });

  test('ends with the meeting, but for an unread mention', async () => {
    const meeting = await room.earshot.newMeeting({ budget: 1 });
    const ann = await meeting.seat('Ann');
    await ann.send('@manager look');
    await meeting.api('PATCH', '', { private: true });
    await meeting.seat('Bob');
    expect(await needsOf(meeting)).toEqual(['mention', 'knock', 'paused']);
    await meeting.api('POST', '/close');
    await ann.leave();
    expect(await needsOf(meeting)).toEqual(['mention']);
  });
});

describe('the list', () => {
  async function newManager() {
    const { managerKey } = await room.earshot.newUser();
    const api = (method, path, body?) => room.earshot.api(method, `/api/meetings${path}`, body, managerKey);
    const titles = async (query) => (await api('GET', query)).meetings.map(({ title }) => title);
    return { api, titles, managerKey };
  }

  test('puts needs first on request, then the latest activity, and can be filtered', async () => {
    const { api, titles } = await newManager();
    const [knocked, spoken] = await inParallel(4, 1, (index) =>
      api('POST', '', { title: ['Knocked', 'Spoken Größe', 'Idle', 'Idle too'][index], private: true }),
    );
    await call('POST', `${knocked.link}/join`, { name: 'Ann' });
    await api('POST', `/${spoken.id}/messages`, { text: 'x' });

    expect(await titles('')).toEqual(['Idle too', 'Idle', 'Spoken Größe', 'Knocked']);
    expect(await titles('?order=needs')).toEqual(['Knocked', 'Spoken Größe', 'Idle too', 'Idle']);
    expect(await titles('?needsYou=true')).toEqual(['Knocked']);
    expect(await titles(`?title=${encodeURIComponent(' GRÖ  spo')}`)).toEqual(['Spoken Größe']);
    expect(await api('GET', '?title=idle&order=needs&limit=1')).toMatchObject({ hasMore: true, needingYou: 1 });
    expect(await api('GET', '?title=idle&offset=1&limit=1')).toMatchObject({
      meetings: [{ title: 'Idle' }],
      hasMore: false,
      needingYou: 1,
    });
    await api('DELETE', `/${knocked.id}`);
    expect(await api('GET', '?order=needs&limit=3')).toMatchObject({ hasMore: false, needingYou: 0 });
  });

  test('finds titles among more meetings than it reads at a time, in the order of the whole list', async () => {
    const { api, titles } = await newManager();
    await inParallel(1100, 16, (index) => api('POST', '', { title: `${index % 10 ? 'Plan' : 'Review'} ${index}` }));
    const whole = await titles('');
    const reviews = whole.filter((title) => title.startsWith('Review'));
    expect([new Set(whole).size, reviews.length]).toEqual([1100, 110]);

    expect(await titles('?title=review')).toEqual(reviews);
    expect(await titles('?title=review&offset=90&limit=15')).toEqual(reviews.slice(90, 105));
    expect(await api('GET', '?title=review&limit=109')).toMatchObject({ hasMore: true });
    expect(await api('GET', '?title=review&limit=110')).toMatchObject({ hasMore: false });
    expect(await api('GET', '?title=absent')).toMatchObject({ meetings: [], hasMore: false });
  });

  test('gives any page in the order of the whole, also when one shard has all the latest', async () => {
    const { api, titles } = await newManager();
    const made = await inParallel(160, 8, (index) => api('POST', '', { title: `${index}` }));
    const shardOf = ({ id }) => 'abcdefghijklmnopqrstuvwxyz234567'.indexOf(id[4]) % 16;
    const [fullest] = made
      .map((one) => made.filter((other) => shardOf(other) === shardOf(one)))
      .sort((a, b) => b.length - a.length);
    for (const { id } of fullest!) await api('POST', `/${id}/messages`, { text: 'x' });
    const whole = await titles('?order=needs');
    expect(new Set(whole).size).toBe(160);
    const samePage = async (offset: number, limit: number) => {
      expect(await titles(`?order=needs&offset=${offset}&limit=${limit}`)).toEqual(whole.slice(offset, offset + limit));
    };
    await fc.assert(fc.asyncProperty(fc.nat(170), fc.nat(30), samePage), { seed: 1, numRuns: 20, examples: [[0, 9]] });
  });
});

test('the command line lists what needs the manager, and marks it read', async () => {
  const meeting = await room.earshot.newMeeting({ title: 'From the shell' });
  await (await meeting.seat('Ann')).send('@manager look');
  const earshot = async (...args) =>
    (await run(['meeting', ...args, '--url', room.earshot.url], { EARSHOT_MANAGER_KEY: MANAGER_KEY })).stdout;
  expect(await earshot('list', '--needs-you', '--title', 'shell')).toMatch(/^ID.*\n.* 1 +mention +From the shell\n$/);
  expect(await earshot('read', meeting.id)).toBe('Unread: 0.\n');
  await until(async () => (await needsOf(meeting)).length === 0);
});
