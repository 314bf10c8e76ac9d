import { describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { Agent, CHATGPT, SECRET, Seat } from './support/agent.ts';
import { newCertificate } from './support/certificate.ts';
import { Earshot } from './support/earshot.ts';
import { freePort } from './support/processes.ts';
import { Receiver, verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50' });
const DAY_MS = 86_400_000;
const secretOf = (bytes, fill = 1) => `whsec_${Buffer.alloc(bytes, fill).toString('base64')}`;

/** A seat of a user of its own, whose failed challenges count against nobody else. */
async function scene(options = {}) {
  const meeting = await room.earshot.newMeeting();
  const { managerKey } = await room.earshot.api('POST', '/api/users', { name: 'Subscriber' });
  const agent = await room.earshot.newAgent(options, managerKey);
  const seat = await agent.join(meeting.link, 'Ann');
  const listed = async () => (await meeting.api('GET', '/subscriptions')).subscriptions;
  const revoke = () => room.earshot.api('DELETE', `/api/keys/${agent.keyId}`, undefined, managerKey);
  return { meeting, seat, hook: room.receiver.hook(), listed, revoke, managerKey };
}

/** Shows that a hook was not sent a message, by waiting until a fresh subscription was. */
async function expectSilence({ meeting, hook }) {
  const witness = room.receiver.hook();
  await (await meeting.seat('Witness')).subscribe(witness.url);
  await meeting.say('unheard');
  await meeting.say('later');
  await witness.hears('later');
  expect(hook.texts).not.toContain('unheard');
}

describe('the challenge', () => {
  test('is signed, single-use, and sent once for each principal and URL', async () => {
    const { meeting, seat, hook } = await scene();
    const [grant] = await Promise.all([seat.subscribe(hook.url), seat.subscribe(hook.url)]);
    await seat.subscribe(hook.url, { only: 'mentions' });
    await seat.unsubscribe(hook.url);
    await seat.subscribe(hook.url);
    expect(hook.challenges).toHaveLength(1);
    const [challenge] = hook.challenges;
    expect(verifies(challenge)).toBe(true);
    expect(challenge.body).toEqual({ type: 'verification', challenge: expect.stringMatching(/^\w{32}$/) });
    expect(challenge.headers).toMatchObject({
      'x-mcp-subscription-id': grant.id,
      'webhook-id': expect.stringMatching(/^msg_verification_\w+$/),
    });

    await (await meeting.seat('Bo')).subscribe(hook.url);
    expect(hook.challenges[1].body.challenge).not.toBe(challenge.body.challenge);
  });

  test.each([
    ['a wrong echo', (_, response) => void response.end('{"challenge":"leak"}'), 'challenge_failed'],
    ['no JSON', (_, response) => void response.end('leak'), 'challenge_failed'],
    ['null', (_, response) => void response.end('null'), 'challenge_failed'],
    [
      'a huge answer',
      ({ body }, response) => void response.end(JSON.stringify({ ...body, leak: 'x'.repeat(5e6) })),
      'challenge_failed',
    ],
    [
      'an answer that never ends',
      ({ body }, response) => void response.write(JSON.stringify(body)),
      'challenge_failed',
    ],
    [
      'a redirect',
      ({ body }, response) => void response.writeHead(307, { location: '/leak' }).end(JSON.stringify(body)),
      'challenge_failed',
    ],
    ['a 404', ({ body }, response) => void response.writeHead(404, 'leak').end(JSON.stringify(body)), 'http_4xx'],
    ['a 500', () => 500, 'http_5xx'],
    ['silence', () => undefined, 'timeout'],
  ])('fails on %s, stores nothing and passes nothing on', async (_, answer, reason) => {
    const { seat, hook, listed } = await scene();
    hook.onChallenge = answer;
    const error = await seat.subscribe(hook.url).catch((thrown) => thrown);
    expect({ code: error.code, data: error.data }).toEqual({ code: -32027, data: { reason } });
    expect(error.message).not.toContain('leak');
    expect(await listed()).toEqual([]);
  });

  test('tells a closed port from an untrusted certificate', async ({ onTestFinished }) => {
    const stranger = await Receiver.start(await newCertificate());
    const closed = `https://127.0.0.1:${await freePort()}`;
    const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: `${stranger.origin}/, ${closed}` });
    onTestFinished(() => Promise.all([earshot.stop(), stranger.stop()]).then());
    const seat = await (await earshot.newMeeting()).seat('Ann');
    await expect(seat.subscribe(stranger.hook().url)).rejects.toMatchObject({ data: { reason: 'tls_error' } });
    await expect(seat.subscribe(closed)).rejects.toMatchObject({ data: { reason: 'connection_refused' } });
  });
});

describe('a bad request', () => {
  test.each([
    '',
    'whsec_',
    'plain-text-that-is-long-enough-to-be-a-key',
    secretOf(23),
    secretOf(65),
    `${secretOf(33)}!`,
  ])('with the secret "%s" is InvalidParams', async (secret) => {
    const { seat, hook } = await scene();
    await expect(seat.subscribe(hook.url, { secret })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('whsec_'),
    });
    expect(hook.challenges).toEqual([]);
  });

  test('is told apart from a secret of 24 or 64 bytes, padded or not', async () => {
    const { seat, hook } = await scene();
    for (const secret of [secretOf(24), secretOf(64), ` ${secretOf(32).replace('=', '')}\n`])
      expect(await seat.subscribe(hook.url, { secret })).toHaveProperty('id');
  });

  test("gets the protocol's error, before any challenge", async () => {
    const { meeting, seat, hook } = await scene();
    const other = await scene();
    const cases: [object, object][] = [
      [{ name: 'meeting.nothing' }, { code: -32023, data: { kind: 'event' } }],
      [{ arguments: {} }, { code: -32602 }],
      [{ only: 'some' }, { code: -32602 }],
      [{ arguments: { seat: other.seat.id } }, { code: -32024 }],
      [{ arguments: { seat: 'nonsense' } }, { code: -32024 }],
      [{ cursor: 'nonsense' }, { code: -32602 }],
      [{ cursor: other.seat.joined.cursor }, { code: -32602 }],
      [{ cursor: `${meeting.id}-99` }, { code: -32602 }],
      [
        { delivery: { mode: 'push', url: hook.url, secret: SECRET } },
        { code: -32026, data: { feature: 'deliveryMode', value: 'push' } },
      ],
      [{ delivery: { mode: 'webhook', url: hook.url } }, { code: -32602 }],
      [{ delivery: { mode: 'webhook', url: 'not a url', secret: SECRET } }, { code: -32602 }],
      [{ delivery: { mode: 'webhook', url: hook.url.replace('https', 'http'), secret: SECRET } }, { code: -32602 }],
      [
        { delivery: { mode: 'webhook', url: hook.url.replace('127.0.0.1', 'localhost'), secret: SECRET } },
        { code: -32602 },
      ],
    ];
    for (const [params, error] of cases)
      await expect(seat.subscribe(hook.url, params), JSON.stringify(params)).rejects.toMatchObject(error);
    expect(hook.challenges).toEqual([]);
  });

  test('from a guest gets no use of the trusted origins', async () => {
    const { meeting, hook } = await scene();
    const joined = await room.earshot.api('POST', `${new URL(meeting.link).pathname}/join`, { name: 'Guest' });
    const guest = new Seat(new Agent(room.earshot.url, joined.token), joined);
    await expect(guest.subscribe(hook.url)).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('public address'),
    });
    expect(hook.challenges).toEqual([]);
  });

  test('for an eleventh subscription is ResourceExhausted, however many race', async () => {
    const { seat, listed } = await scene();
    const results = await inParallel(14, 14, () => seat.subscribe(room.receiver.hook().url).catch((error) => error));
    expect(results.filter(({ code }) => code)).toMatchObject(
      Array(4).fill({ code: -32025, data: { limit: 'subscriptions', max: 10 } }),
    );
    expect(await listed()).toHaveLength(10);
    await expect(seat.stream()).rejects.toMatchObject({ code: -32025 });
  });
});

describe('a lifetime', () => {
  test('is 7 days unless asked otherwise, from 5 s to 30 days or none', async () => {
    const { seat, hook } = await scene();
    for (const [ttlMs, grantedMs] of [
      [undefined, 7 * DAY_MS],
      [60_000, 60_000],
      [0, 5000],
      [1e15, 30 * DAY_MS],
    ]) {
      const before = Date.now();
      const expiresAt = Date.parse((await seat.subscribe(hook.url, { ttlMs })).refreshBefore);
      expect(expiresAt).toBeGreaterThanOrEqual(before + grantedMs!);
      expect(expiresAt).toBeLessThanOrEqual(Date.now() + grantedMs!);
    }
    expect((await seat.subscribe(hook.url, { ttlMs: null })).refreshBefore).toBeNull();
  });

  test('ends silently, unless it was refreshed', async () => {
    const lapsing = await scene();
    const { meeting, seat, hook, listed } = lapsing;
    const kept = room.receiver.hook();
    await seat.subscribe(kept.url, { ttlMs: 5000 });
    await seat.subscribe(kept.url, { ttlMs: 60_000 });
    await seat.subscribe(hook.url);
    const { cursor } = await seat.subscribe(hook.url, { ttlMs: 5000 });
    await until(async () => (await listed()).length === 1);
    await expectSilence(lapsing);
    expect(hook.attempts).toEqual([]);
    await kept.hears('later');
    await seat.subscribe(hook.url, { cursor });
    await meeting.say('back');
    await hook.hears('back');
    expect(hook.texts).toEqual(['unheard', 'later', 'back']);
  });

  test('and its verification survive a restart', async () => {
    const { meeting, seat, hook } = await scene();
    const { id } = await seat.subscribe(hook.url, { ttlMs: null });
    await room.earshot.restart();
    await meeting.say('after the restart');
    await hook.hears('after the restart');
    expect((await seat.subscribe(hook.url)).id).toBe(id);
    expect(hook.challenges).toHaveLength(1);
  });
});

describe('a refresh', () => {
  test('keeps the id whatever the order of arguments, replays nothing, and reports the status', async () => {
    const { meeting, seat, hook } = await scene();
    const first = await seat.subscribe(hook.url, { arguments: { seat: seat.id, only: 'all' } });
    await meeting.say('one');
    const [{ body }] = await hook.takes(1);
    const refresh = () => seat.subscribe(hook.url, { arguments: { only: 'all', seat: seat.id }, cursor: first.cursor });
    await until(async () => (await refresh()).cursor === body.cursor);
    expect(await refresh()).toMatchObject({
      id: first.id,
      truncated: false,
      deliveryStatus: { active: true, lastDeliveryAt: expect.any(String), lastError: null },
    });
    await meeting.say('two');
    await hook.hears('two');
    expect(hook.texts).toEqual(['one', 'two']);
  });

  test('with a new secret has both sign, and neither is stored in the clear', async () => {
    const { meeting, seat, hook } = await scene();
    const rotated = secretOf(32, 9);
    await seat.subscribe(hook.url);
    await seat.subscribe(hook.url, { secret: rotated });
    await seat.subscribe(hook.url, { secret: rotated });
    await meeting.say('one');
    const [delivery] = await hook.takes(1);
    expect([verifies(delivery), verifies(delivery, rotated), verifies(delivery, secretOf(32))]).toEqual([
      true,
      true,
      false,
    ]);

    const stored = await room.earshot.withRedis((redis) => redis.hvals(keys.inMeeting(meeting.id, 'subscriptions')));
    expect(stored).toHaveLength(1);
    for (const secret of [SECRET, rotated]) expect(stored[0]).not.toContain(secret.slice(6, 26));
    await room.earshot.editStored(
      keys.inMeeting(meeting.id, 'subscriptions'),
      JSON.parse(stored[0]).lane,
      (subscription) => {
        subscription.previousSecretUntil -= 5 * 60_000;
      },
    );
    await room.earshot.restart();
    await meeting.say('two');
    const later = await hook.hears('two');
    expect([verifies(later), verifies(later, rotated)]).toEqual([false, true]);
  });
});

describe('replay', () => {
  test('starts from a cursor, and null means from now', async () => {
    const { meeting, seat, hook } = await scene();
    const fromNow = room.receiver.hook();
    await meeting.say('old');
    expect(await seat.subscribe(hook.url, { cursor: seat.joined.cursor, maxAgeMs: 60_000 })).toMatchObject({
      cursor: seat.joined.cursor,
      truncated: false,
    });
    await seat.subscribe(fromNow.url, { cursor: undefined, maxAgeMs: 60_000 });
    await meeting.say('new');
    await Promise.all([hook.hears('new'), fromNow.hears('new')]);
    expect([hook.texts, fromNow.texts]).toEqual([['old', 'new'], ['new']]);
  });

  test('skips what is older than maxAgeMs, and says so', async () => {
    const { meeting, seat, hook } = await scene();
    await inParallel(20, 1, () => meeting.say('old'));
    const boundary = Date.now();
    await until(() => Date.now() > boundary + 2000);
    const { seq } = await meeting.say('recent');
    const grant = await seat.subscribe(hook.url, { cursor: seat.joined.cursor, maxAgeMs: Date.now() - boundary - 100 });
    expect(grant).toMatchObject({ truncated: true, cursor: `${meeting.id}-${seq - 1}` });
    await hook.hears('recent');
    expect(hook.texts).toEqual(['recent']);
  });
});

describe('the end', () => {
  test("by unsubscribing is silent, and not another principal's to bring about", async () => {
    const ending = await scene();
    const { meeting, seat, hook } = ending;
    await seat.subscribe(hook.url);
    const other = new Seat(await room.earshot.newAgent(), seat.joined);
    await expect(other.unsubscribe(hook.url)).rejects.toMatchObject({ code: -32023 });
    await meeting.say('heard');
    await hook.hears('heard');
    await seat.unsubscribe(hook.url);
    await expectSilence(ending);
    expect(hook.attempts).toHaveLength(1);
    await expect(seat.unsubscribe(hook.url)).rejects.toMatchObject({ code: -32023, data: { kind: 'subscription' } });
  });

  test.each([
    ['left', ({ seat }) => seat.leave()],
    ['removed', ({ meeting, seat }) => meeting.api('POST', `/seats/${seat.id}/remove`)],
    ['revoked', ({ revoke }) => revoke()],
    [
      'took up',
      async ({ meeting, seat, managerKey }) =>
        (await room.earshot.newAgent({}, managerKey)).join(meeting.link, 'Ann', { seat: seat.id }),
    ],
    ['deleted', ({ meeting }) => meeting.api('DELETE')],
  ])('is a signed terminated that says "%s", and the backlog is not sent', async (reason, end) => {
    const ending = await scene();
    const { meeting, seat, hook } = ending;
    hook.respond = ({ body }) => (body.type && hook.attempts.at(-2)?.body.type ? 200 : 503);
    await seat.subscribe(hook.url);
    await meeting.say('owed');
    await end(ending);
    const [terminated] = await hook.takes(1);
    expect(terminated.body).toEqual({
      type: 'terminated',
      error: { code: -32024, message: 'Forbidden', data: { reason: expect.stringContaining(reason) } },
    });
    expect(verifies(terminated)).toBe(true);
    expect(terminated.headers['webhook-id']).toMatch(/^msg_terminated_\w+$/);
    expect(hook.attempts.at(-2)!.headers['webhook-id']).toBe(terminated.headers['webhook-id']);
    await expect(seat.subscribe(hook.url)).rejects.toMatchObject(
      reason === 'revoked' ? { status: 401 } : { code: -32024 },
    );
    const leftOver = reason === 'deleted' ? `*${meeting.id}*` : keys.inMeeting(meeting.id, 'progress');
    await until(() => room.earshot.withRedis(async (redis) => (await redis.keys(leftOver)).length === 0));
  });

  test('of a closed meeting comes after its backlog', async () => {
    const { meeting, seat, hook } = await scene();
    hook.respond = () => 503;
    await seat.subscribe(hook.url);
    await meeting.say('owed');
    await meeting.api('POST', '/close');
    hook.respond = () => 200;
    const taken = await hook.takes(3);
    expect(taken.map(({ body, text }) => body.type ?? body.data.message.kind ?? text)).toEqual([
      'owed',
      'closed',
      'terminated',
    ]);
    await until(() =>
      seat.subscribe(hook.url, { cursor: taken[1].body.cursor }).then(
        () => false,
        ({ code }) => code === -32024,
      ),
    );
  });
});

describe('the dialects', () => {
  const DRAFTS = {
    'ChatGPT on 2026-07-28': CHATGPT,
    'ChatGPT on a 2025 revision': { ...CHATGPT, revision: '2025-11-25' },
    'ChatGPT with Mcp-Name': { userAgent: 'openai-mcp/1.0.0 (Codex)', extensions: [] },
    'any 2025 client': { revision: '2025-06-18' },
    'any client without Mcp-Name': { extensions: [], nameHeader: false },
  };

  test('are both advertised, by server/discover and by initialize', async () => {
    const agent = await room.earshot.newAgent(CHATGPT);
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'openai-mcp', version: '1' } };
    for (const result of [
      await agent.rpc('server/discover'),
      await agent.as({ revision: '2025-11-25' }).rpc('initialize', hello),
    ]) {
      expect(result.capabilities).toMatchObject({ events: {}, extensions: { 'io.modelcontextprotocol/events': {} } });
    }
  });

  test('list the same events, in plain schemas and short descriptions', async () => {
    const agent = await room.earshot.newAgent();
    const { events, resultType } = await agent.rpc('events/list');
    expect(resultType).toBe('complete');
    expect((await agent.as(DRAFTS['any 2025 client']).rpc('events/list')).events).toEqual(events);
    expect(Object.fromEntries(events.map(({ name, delivery }) => [name, delivery]))).toEqual({
      'meeting.message': ['webhook', 'push', 'poll'],
      'meeting.participant': ['webhook', 'push', 'poll'],
      'meeting.unread': ['webhook'],
    });
    for (const event of events) {
      expect(event.description.length).toBeLessThan(400);
      expect(event.inputSchema.required).toEqual(['seat']);
      expect(JSON.stringify(event)).not.toMatch(/\$ref|additionalProperties/);
    }
  });

  test.each(Object.entries(DRAFTS))('give %s the draft', async (_, options) => {
    const ending = await scene(options);
    const { meeting, seat, hook } = ending;
    await seat.unsubscribe(hook.url);
    await expect(seat.subscribe(hook.url, { name: 'nothing' })).rejects.toMatchObject({ code: -32011 });
    await expect(seat.subscribe(hook.url, { arguments: { seat: 'x' } })).rejects.toMatchObject({ code: -32012 });
    await expect(seat.subscribe(`${hook.url}/missing`)).rejects.toMatchObject({ code: -32015 });
    await seat.subscribe(hook.url);
    await seat.subscribe(hook.url, { only: 'mentions' });
    await meeting.say('one');
    const taken = await hook.takes(2);
    for (const { body, headers } of taken) expect(body.eventId).toBe(headers['webhook-id']);
    expect(taken[0].body.eventId).not.toBe(taken[1].body.eventId);
    await seat.leave();
    await expectSilence(ending);
    expect(hook.attempts).toHaveLength(2);
  });

  test.each([
    ['a client that declares the extension', { ...CHATGPT, extensions: undefined, nameHeader: true }, false],
    ['a client that sends Mcp-Name', { extensions: [] }, false],
    ['ai-sdk', { name: 'ai-sdk-mcp-client' }, true],
    ['tanstack-ai-mcp', { name: 'tanstack-ai-mcp' }, true],
  ])('give %s the final', async (_, options, equalIds) => {
    const { meeting, seat, hook } = await scene(options);
    await expect(seat.unsubscribe(hook.url)).rejects.toMatchObject({ code: -32023 });
    await seat.subscribe(hook.url);
    await meeting.say('one');
    const [{ body, headers }] = await hook.takes(1);
    expect(body.eventId === headers['webhook-id']).toBe(equalIds);
  });

  test('refuse a wrong Mcp-Name, and in the final a missing one', async () => {
    const { seat, hook } = await scene();
    const params = seat.event({ delivery: { mode: 'webhook', url: hook.url, secret: SECRET } });
    const answers = [
      await seat.agent.as({ nameHeader: false }).post('events/subscribe', params),
      await seat.agent.post('events/subscribe', params, { 'mcp-name': 'other' }),
      await seat.agent.as(CHATGPT).post('events/subscribe', params, { 'mcp-name': 'other' }),
    ];
    expect(answers).toMatchObject(Array(3).fill({ status: 400, body: { error: { code: -32020 } } }));
    expect((await new Agent(room.earshot.url, 'no key').post('events/subscribe', params)).status).toBe(401);
    expect(hook.challenges).toEqual([]);
  });
});
