import { describe, expect, test } from 'vitest';
import { Agent, SECRET, Seat } from './support/agent.ts';
import { newCertificate } from './support/certificate.ts';
import { Earshot } from './support/earshot.ts';
import { freePort } from './support/processes.ts';
import { Receiver, verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { newSubscriber } from './support/subscriber.ts';
import { inParallel } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50' });
const secretOf = (bytes, fill = 1) => `whsec_${Buffer.alloc(bytes, fill).toString('base64')}`;
const scene = (options = {}) => newSubscriber(room, options);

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
      [{ arguments: { seat: {} } }, { code: -32602 }],
      [{ only: 'some' }, { code: -32602 }],
      [{ arguments: { seat: other.seat.id } }, { code: -32024 }],
      [{ arguments: { seat: 'nonsense' } }, { code: -32024 }],
      [{ cursor: 'nonsense' }, { code: -32602 }],
      [{ cursor: other.seat.joined.cursor }, { code: -32602 }],
      [{ cursor: `${meeting.id}-x` }, { code: -32602 }],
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
