import { describe, expect, it, onTestFinished } from 'vitest';
import { keys, shardOf } from '../src/redis/keys.ts';
import { Agent, Seat } from './support/agent.ts';
import { MANAGER_KEY, type Meeting } from './support/earshot.ts';
import { newFleet } from './support/new-fleet.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range, until } from './support/until.ts';

const KIB = 1024;
const MIB = 1024 * KIB;

// A server that kept what it refuses would run out of this heap, and fail every later test.
const room = useRoom({ NODE_OPTIONS: '--max-old-space-size=96' });

/** Makes so many attempts, several at once. Returns how many were taken; every other must be refused with `words`. */
async function takenOf(count: number, words: string, attempt: (index: number) => Promise<unknown>) {
  const refusals = await inParallel(count, 16, (index) =>
    attempt(index).then(
      () => [],
      (error) => [error.message],
    ),
  );
  for (const message of new Set(refusals.flat())) expect(message).toContain(words);
  return count - refusals.flat().length;
}

const joinAsGuest = ({ link }: Meeting, name = 'Guest') =>
  room.earshot.api('POST', `${new URL(link).pathname}/join`, { name });

async function guestIn(meeting: Meeting) {
  const view = await joinAsGuest(meeting);
  return new Seat(new Agent(room.earshot.url, view.token), view);
}

describe('sizes', () => {
  it('a body may be nested 64 levels deep', async () => {
    const { headers } = (await room.earshot.newAgent({ revision: '2025-06-18' })).shape('tools/list');
    const nested = (levels: number) => `${'['.repeat(levels - 2)}${']'.repeat(levels - 2)}`;
    const post = (levels: number) =>
      room.earshot.request(
        'POST',
        '/mcp',
        `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"x":${nested(levels)}}}`,
        null,
        headers,
      );

    expect((await post(64)).status).toBe(200);
    for (const levels of [65, 400_000]) {
      expect(await post(levels)).toMatchObject({ status: 413, text: expect.stringContaining('64 levels') });
    }
  });

  it.each([
    ['/api/meetings', '1 MiB', MIB],
    ['/mcp', '1 MiB', MIB],
    ['/seat/send', '1 MiB', MIB],
    ['<link>/join', '8 KiB', 8 * KIB],
  ])('a body for %s may have %s', async (route, words, most) => {
    const meeting = await room.earshot.newMeeting();
    const { agent } = await guestIn(meeting);
    const { headers, body } = agent.shape('tools/list');
    const json = JSON.stringify(
      { '/api/meetings': { title: 'Plan' }, '/mcp': body }[route] ?? { name: 'A', text: 'a' },
    );
    const path = route.replace('<link>', new URL(meeting.link).pathname);
    const credential = route === '/api/meetings' ? { authorization: `Bearer ${MANAGER_KEY}` } : {};
    const post = (bytes: number) =>
      room.earshot.request('POST', path, json.padEnd(bytes), null, { ...headers, ...credential });

    expect((await post(most)).status).toBeLessThan(300);
    for (const bytes of [most + 1, 10 * MIB]) {
      expect(await post(bytes)).toMatchObject({ status: 413, text: expect.stringContaining(words) });
    }
  });

  it.each(['x', 'é', '😀', '\u0001'])('a message may have 32 KiB of %j, whoever sends it', async (character) => {
    const meeting = await room.earshot.newMeeting();
    const [seat, guest] = [await meeting.seat('Ada'), await guestIn(meeting)];
    const full = character.repeat((32 * KIB) / Buffer.byteLength(character));
    for (const send of [
      (text: string) => meeting.say(text),
      (text: string) => seat.send(text),
      (text: string) => room.earshot.api('POST', '/seat/send', { text }, guest.agent.key),
    ]) {
      await send(full);
      await expect(send(`${full}x`)).rejects.toThrow('32 KiB');
      await expect(send(full.repeat(10))).rejects.toThrow(/32 KiB|1 MiB/);
    }
    const { text } = await room.earshot.request('GET', `/api/meetings/${meeting.id}/export?format=jsonl`);
    expect(text.match(/.+/g)!.map((line) => JSON.parse(line).text)).toEqual([full, full, full]);
    expect(await seat.read(0)).toMatchObject({ messages: [{ text: full }], hasMore: true });
  });

  it('an agenda may have 16 KiB, however it is set', async () => {
    const [meeting, agent] = [await room.earshot.newMeeting(), await room.earshot.newAgent()];
    const full = 'é'.repeat(8 * KIB);
    for (const set of [
      (agenda: string) => room.earshot.newMeeting({ agenda }),
      (agenda: string) => agent.tool('meeting_create', { title: 'Plan', agenda }),
      (agenda: string) => meeting.api('PATCH', '', { agenda }),
    ]) {
      await set(full);
      for (const agenda of [`${full}x`, full.repeat(10)]) await expect(set(agenda)).rejects.toThrow('16 KiB');
    }
    expect((await meeting.seat('Ada')).joined.agenda).toBe(full);
  });

  it.each([
    ['title', 200, (_: Meeting, title: string) => room.earshot.newMeeting({ title })],
    ['name', 64, joinAsGuest],
    ['idempotencyKey', 256, (meeting: Meeting, idempotencyKey: string) => meeting.say('hello', { idempotencyKey })],
  ])('a %s may have %i characters', async (field, most, use) => {
    const meeting = await room.earshot.newMeeting();
    await use(meeting, 'x'.repeat(most));
    for (const length of [most + 1, 10 * most]) {
      await expect(use(meeting, 'x'.repeat(length))).rejects.toThrow(new RegExp(`${field}: .*${most} characters`));
    }
  });
});

describe('seats', () => {
  it('a meeting has 200, and one that leaves makes room', async () => {
    const [{ link, api }, agent] = [await room.earshot.newMeeting(), await room.earshot.newAgent()];
    const first = await agent.join(link, 'Ada');
    const join = () => agent.join(link, 'Claude');
    expect(await takenOf(2000, '200 seats', join)).toBe(199);

    const names = (await api('GET')).seats.map(({ name }: { name: string }) => name);
    expect(new Set(names).size).toBe(200);
    expect((await first.send('to everyone', { to: names })).id).toMatch(/^msg_/);
    expect((await agent.join(link, 'Ada', { seat: first.id })).id).toBe(first.id);
    await first.leave();
    expect(await takenOf(2, '200 seats', join)).toBe(1);
  });

  it('20 may knock, and answering the door makes room', async () => {
    const [{ link, api }, agent] = [await room.earshot.newMeeting({ private: true }), await room.earshot.newAgent()];
    const knock = () => agent.join(link, 'Claude');
    expect(await takenOf(200, '20 seats knocking', knock)).toBe(20);

    const { seats } = await api('GET');
    await api('POST', `/seats/${seats[0].id}/admit`);
    await api('POST', `/seats/${seats[1].id}/deny`);
    expect(await takenOf(3, '20 seats knocking', knock)).toBe(2);
  });
});

describe("a meeting's log", () => {
  const WORDS = '100,000 messages or 128 MiB';

  it.each([
    ['100,000 messages', { messages: 100_000 - 3 }],
    ['128 MiB', { bytes: 128 * MIB - 100 * KIB }],
  ])('holds %s, and then still its closing message', async (_, nearlyFull) => {
    const meeting = await room.earshot.newMeeting();
    const [ada, bob] = [await meeting.seat('Ada'), await meeting.seat('Bob')];
    await room.earshot.editStored(keys.inMeeting(meeting.id, 'record'), 'state', (state) =>
      Object.assign(state, nearlyFull),
    );
    const text = 'x'.repeat(32 * KIB);
    const { id } = await ada.send(text, { idempotencyKey: 'once' });
    expect(await takenOf(30, WORDS, () => ada.send(text))).toBe(2);
    await expect(meeting.say(text)).rejects.toThrow(WORDS);

    expect((await ada.send(text, { idempotencyKey: 'once' })).id).toBe(id);
    await ada.leave();
    const { head } = await meeting.api('GET');
    await meeting.api('POST', '/close');
    expect((await bob.wait(head)).messages).toMatchObject([{ kind: 'closed' }]);
  });

  it('cannot be overfilled by coming and going', async () => {
    const [meeting, agent] = [await room.earshot.newMeeting(), await room.earshot.newAgent()];
    await room.earshot.editStored(keys.inMeeting(meeting.id, 'record'), 'state', (state) => {
      state.bytes = 128 * MIB - KIB;
    });
    expect(await takenOf(100, WORDS, async () => (await agent.join(meeting.link, 'Ada')).leave())).toBeLessThan(10);
  });
});

it('a user has 10,000 meetings, and deleting one makes room', async () => {
  const { id, managerKey } = await room.earshot.newUser();
  const earlier = range(10_000 - 3).flatMap((index) => [Date.now(), `mtg_${index}`]);
  await room.earshot.withRedis((redis) => redis.zadd(keys.meetingsOf(id), ...earlier));
  const agent = await room.earshot.newAgent({}, managerKey);
  const create = () => room.earshot.api('POST', '/api/meetings', { title: 'Plan' }, managerKey);
  const first = await create();
  expect(await takenOf(30, '10,000 meetings', create)).toBe(2);
  await expect(agent.tool('meeting_create', { title: 'Plan' })).rejects.toThrow('10,000 meetings');

  await room.earshot.newMeeting();
  await room.earshot.api('DELETE', `/api/meetings/${first.id}`, undefined, managerKey);
  expect(await takenOf(2, '10,000 meetings', create)).toBe(1);
});

describe('a seat has 10 subscriptions or streams', () => {
  const WORDS = '10 subscriptions or streams';

  it('refreshes one when full, and ending one makes room', async () => {
    const seat = await (await room.earshot.newMeeting()).seat('Ada');
    const subscribe = () => seat.subscribe(room.receiver.hook().url);
    const { url } = room.receiver.hook();
    await seat.subscribe(url);
    expect(await takenOf(100, WORDS, subscribe)).toBe(9);
    await expect(seat.stream()).rejects.toThrow(WORDS);

    await seat.subscribe(url);
    await seat.unsubscribe(url);
    expect(await takenOf(2, WORDS, subscribe)).toBe(1);
  });

  it('counts streams until they close', async () => {
    const seat = await (await room.earshot.newMeeting()).seat('Ada');
    const streams: { close(): void }[] = [];
    onTestFinished(() => {
      for (const stream of streams) stream.close();
    });
    expect(await takenOf(100, WORDS, async () => streams.push(await seat.stream()))).toBe(10);
    const { url } = room.receiver.hook();
    await expect(seat.subscribe(url)).rejects.toThrow(WORDS);

    streams[0]!.close();
    await until(() => seat.subscribe(url));
  });
});

it('a link takes 30 guests a minute, and agents with a key meanwhile', async () => {
  const meeting = await room.earshot.newMeeting();
  expect(await takenOf(300, '30 guest joins a minute', () => joinAsGuest(meeting))).toBe(30);
  const refused = await room.earshot.request('POST', `${new URL(meeting.link).pathname}/join`, { name: 'Guest' });
  expect(refused).toMatchObject({ status: 429, headers: { 'retry-after': '60' } });
  await meeting.seat('Ada');
  await joinAsGuest(await room.earshot.newMeeting());

  const counter = keys.inShard(shardOf(meeting.id), 'guestJoins', meeting.link.split('/').at(-1));
  expect(await room.earshot.withRedis((redis) => redis.ttl(counter))).toSatisfy((ttl) => ttl > 0 && ttl <= 60);
});

describe('20 challenges a minute may fail', () => {
  const WORDS = '20 failed callback challenges a minute';

  it("for all of a user's agents together, not counting those that pass", async () => {
    const [{ link }, { managerKey }] = [await room.earshot.newMeeting(), await room.earshot.newUser()];
    const newSeat = async () => (await room.earshot.newAgent({}, managerKey)).join(link, 'Ada');
    const seats = await inParallel(3, 3, newSeat);
    const passing = room.receiver.hook();
    await seats[0]!.subscribe(passing.url);
    await inParallel(24, 1, (index) => seats[index % 3]!.subscribe(room.receiver.hook().url));

    const refusing = room.receiver.hook();
    refusing.onChallenge = () => 403;
    const fail = (index: number) => seats[index % 3]!.subscribe(refusing.url);
    for (const index of range(20)) await expect(fail(index)).rejects.toThrow('refused the challenge');
    expect(await takenOf(200, WORDS, fail)).toBe(0);
    expect(refusing.challenges).toHaveLength(20);

    await seats[0]!.subscribe(passing.url);
    await (await (await room.earshot.newAgent()).join(link, 'Bob')).subscribe(room.receiver.hook().url);
  });

  it('however many race across processes, while as many that pass are never refused', async () => {
    const fleet = await newFleet();
    const processes = [await fleet.add('api'), await fleet.add('api')];
    const { link } = await processes[0].newMeeting();
    const seats = await inParallel(16, 4, async (index) => (await processes[index % 2].newAgent()).join(link, 'Ada'));
    const refusing = range(60).map(() => Object.assign(fleet.receiver.hook(), { onChallenge: () => 403 }));
    const fail = (index: number) => seats[index % 16].subscribe(refusing[index].url).catch(({ message }) => message);

    for (const index of range(19)) expect(await fail(index)).toContain('refused the challenge');
    await inParallel(16, 16, (index) => seats[index].subscribe(fleet.receiver.hook().url));
    const refusals = await inParallel(41, 41, (index) => fail(19 + index));
    expect(refusing.flatMap(({ challenges }) => challenges)).toHaveLength(20);
    expect(refusals.filter((message) => message.includes(WORDS))).toHaveLength(40);
  });

  it("for all of a meeting's guests together, and not at its manager's cost", async () => {
    const meeting = await room.earshot.newMeeting();
    const guests = [await guestIn(meeting), await guestIn(meeting)];
    // A guest's callback has to be public. This name is too long for DNS, so it fails with no packet sent.
    const url = `https://${'x'.repeat(64)}.invalid/hook`;
    const fail = (index: number) => guests[index % 2]!.subscribe(url);
    for (const index of range(20)) await expect(fail(index)).rejects.toThrow('could not be reached');
    expect(await takenOf(200, WORDS, fail)).toBe(0);

    await (await meeting.seat('Ada')).subscribe(room.receiver.hook().url);
    await expect((await guestIn(await room.earshot.newMeeting())).subscribe(url)).rejects.toThrow('not be reached');
  });
});
