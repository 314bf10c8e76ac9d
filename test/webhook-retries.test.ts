import { describe, expect, test } from 'vitest';
import { positionOf } from './support/agent.ts';
import { verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { newSubscription } from './support/subscriber.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,100,200,400' });
const subscribed = (respond?, options = {}) => newSubscription(room, respond, options);
/** Mends an endpoint between two rounds of probes, as nearly every recovery is with the real waits. */
function mendAt(probe, hook, status) {
  let mended = false;
  hook.respond = ({ text }) => {
    mended ||= text === probe;
    return mended ? 200 : status;
  };
}
const numbers = (count) => range(count).map(String);

describe('an endpoint that is down', () => {
  test('through 200 messages then gets all 200 in order, and until its attempts were used up only the oldest was sent', async () => {
    const { meeting, hook, health } = await subscribed(() => 503);
    for (const text of numbers(200)) await meeting.say(text);
    const suspended = await until(async () => (await health()).active === false && health());
    expect(suspended).toMatchObject({
      health: 'suspended',
      backlog: 200,
      lastError: 'http_5xx',
      origin: room.receiver.origin,
      deadLetters: [],
    });
    expect((await meeting.api('GET')).seats[0].listening).toBe(false);
    expect(hook.attempts.slice(0, 5).map(({ text }) => text)).toEqual(['0', '0', '0', '0', '0']);

    await until(async () => (await health()).failing.length > 2);
    mendAt('0', hook, 503);
    await hook.takes(200);
    expect(hook.texts).toEqual(numbers(200));
    await until(async () => (await health()).backlog === 0);
    expect(await health()).toMatchObject({ health: 'healthy', active: true, lastError: null, nextRetryAt: null });
    expect((await meeting.api('GET')).seats[0].listening).toBe(true);
  });

  test('is retried after growing waits, with the same webhook-id and a fresh signature', async () => {
    const { meeting, hook, grant } = await subscribed(() => (hook.attempts.length < 7 ? 502 : 200));
    await meeting.say('one');
    await hook.takes(1);
    const { attempts } = hook;
    expect(new Set(attempts.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
    expect(attempts.every((attempt) => verifies(attempt))).toBe(true);
    expect(attempts[6].headers['webhook-signature']).not.toBe(attempts[0].headers['webhook-signature']);
    [50, 100, 200, 400, 400, 400].forEach((waitMs, index) => {
      expect(attempts[index + 1].at - attempts[index].at).toBeGreaterThanOrEqual(waitMs - 1);
    });
    const logged = () => meeting.api('GET', `/subscriptions/${grant.id}/attempts`);
    await until(async () => (await logged()).attempts.length === 7);
    expect((await logged()).attempts.slice(0, 2)).toMatchObject([
      { ok: true, status: 200, seq: 2 },
      { ok: false, status: 502, error: 'http_5xx' },
    ]);
    const lines = room.earshot.child.stderr.split('\n').filter((line) => line.includes(grant.id));
    expect(lines).toHaveLength(6);
    expect(lines.join()).not.toMatch(/whsec_|\/hook\//);
  });

  test('keeps a bounded log of attempts', async () => {
    const { meeting, hook, grant, health } = await subscribed();
    await inParallel(200, 10, () => meeting.say('again'));
    await hook.takes(200);
    await until(async () => (await health()).backlog === 0);
    const { attempts } = await meeting.api('GET', `/subscriptions/${grant.id}/attempts`);
    expect(attempts.length).toBeLessThan(40);
    expect(attempts[0].seq).toBe(201);
  });

  test('has its Retry-After honoured, up to an hour, until the manager says otherwise', async () => {
    const { meeting, seat, hook, health, order } = await subscribed((_, response) => {
      response.setHeader('retry-after', '86400');
      return 429;
    });
    await meeting.say('one');
    const { nextRetryAt } = await until(async () => (await health()).throttled && health());
    expect((Date.parse(nextRetryAt) - Date.now()) / 60_000).toBeCloseTo(60, 0);
    expect((await seat.subscribe(hook.url)).deliveryStatus).toMatchObject({ throttled: true, lastError: 'http_4xx' });
    expect((await health()).nextRetryAt).toBe(nextRetryAt);
    hook.respond = () => 200;
    await order('replay');
    await hook.hears('one');
    expect(hook.attempts).toHaveLength(2);
  });

  test('that hangs is timed out, and delays no other callback on its host or in its meeting', async () => {
    const { meeting, seat, hook: hung, health } = await subscribed(() => undefined);
    const healthy = room.receiver.hook();
    await seat.subscribe(healthy.url);
    for (const text of numbers(5)) await meeting.say(text);
    await healthy.takes(5);
    expect(hung.attempts).toHaveLength(1);
    await until(async () => (await health()).lastError === 'timeout');
    expect(healthy.attempts).toHaveLength(5);
  });

  test('is told of a gap when the manager skips what it is stuck on', async () => {
    const { meeting, hook, health, order } = await subscribed(({ text }) => (text === 'stuck' ? 504 : 200));
    const { seq } = await meeting.say('stuck');
    await meeting.say('next');
    await until(async () => (await health()).failing.length === 1);
    expect(await order('skip')).toEqual({ skipped: [seq] });
    const [gap, next] = await hook.takes(2);
    expect({ ...gap.body, cursor: positionOf(gap.body.cursor) }).toEqual({ type: 'gap', cursor: seq });
    expect(gap.headers['webhook-id']).toMatch(/^msg_gap_\w+$/);
    expect(verifies(gap)).toBe(true);
    expect(next.text).toBe('next');
  });
});

describe('an event that is refused', () => {
  const refusing = ({ text }) => (text?.startsWith('bad') ? 500 : 200);

  test('holds the rest back for two waits, is overtaken, and becomes a dead letter that can be replayed', async () => {
    const { meeting, hook, health, order } = await subscribed(refusing);
    const { seq } = await meeting.say('bad');
    await meeting.say('good');
    await until(async () => (await health()).deadLetters.length === 1);
    expect(hook.attempts.map(({ text }) => text)).toEqual(['bad', 'bad', 'bad', 'good', 'bad', 'bad']);
    expect(positionOf(hook.taken[0].body.cursor)).toBe(seq - 1);
    expect(await health()).toMatchObject({ active: true, backlog: 0, deadLetters: [seq] });

    await meeting.say('later');
    expect(positionOf((await hook.hears('later')).body.cursor)).toBe(seq + 2);
    hook.respond = () => 200;
    expect(await order('replay')).toEqual({ replayed: [seq] });
    expect((await hook.hears('bad')).headers['webhook-id']).toBe(hook.attempts[0].headers['webhook-id']);
    expect((await health()).deadLetters).toEqual([]);
  });

  test('goes back to the dead letters when its replay is refused, and can be skipped', async () => {
    const { meeting, hook, health, order } = await subscribed(refusing);
    const { seq } = await meeting.say('bad');
    await meeting.say('good');
    await until(async () => (await health()).deadLetters.length === 1);
    await order('replay', { seq });
    await until(async () => hook.attempts.length === 7 && (await health()).deadLetters.length === 1);
    await expect(order('skip', { seq: 999 })).rejects.toThrow(/404.*999/);
    expect(await order('skip', { seq })).toEqual({ skipped: [seq] });
    expect(await health()).toMatchObject({ deadLetters: [], backlog: 0, health: 'healthy' });
  });

  test('is no dead letter while nothing later has been taken, and then blocks nothing', async () => {
    const { meeting, hook, health } = await subscribed(refusing);
    const { seq } = await meeting.say('bad');
    await until(() => hook.attempts.length > 5);
    expect(await health()).toMatchObject({ health: 'retrying', active: true, deadLetters: [], failing: [seq] });
    expect((await meeting.api('GET')).seats[0].listening).toBe(true);
    await meeting.say('good');
    await hook.hears('good');
    await until(async () => (await health()).deadLetters.length === 1);
    expect((await health()).active).toBe(true);
  });

  test('by an endpoint that takes none is one of ten at most, and nothing is lost', async () => {
    const { meeting, seat, hook, health } = await subscribed(() => 401);
    for (const text of numbers(30)) await meeting.say(text);
    await until(async () => (await health()).failing.length === 10 && (await health()).health === 'suspended');
    const probes = hook.attempts.filter(({ text }) => text === '0').length;
    await until(() => hook.attempts.filter(({ text }) => text === '0').length > probes + 2);
    expect(new Set(hook.attempts.map(({ text }) => text))).toEqual(new Set(numbers(10)));
    expect(await health()).toMatchObject({ deadLetters: [], backlog: 30 });

    const refreshed = await seat.subscribe(hook.url);
    expect(refreshed.deliveryStatus).toMatchObject({
      active: false,
      lastError: 'http_4xx',
      failedSince: expect.any(String),
    });
    expect(positionOf(refreshed.cursor)).toBe(1);
    await until(async () => (await health()).health === 'suspended');
    mendAt('0', hook, 401);
    await hook.takes(30);
    expect(hook.texts).toEqual(numbers(30));
  });

  test.each([410, 413])('with %i is not retried, and the subscription goes on', async (status) => {
    const { meeting, hook, health } = await subscribed(({ text }) => (text === 'unwanted' ? status : 200));
    const unwanted = await meeting.say('unwanted');
    const { seq } = await meeting.say('wanted');
    expect(positionOf((await hook.hears('wanted')).body.cursor)).toBe(seq);
    await until(async () => (await health()).backlog === 0);
    expect(hook.attempts).toHaveLength(2);
    expect(await health()).toMatchObject({
      health: 'dead_letters',
      active: true,
      deadLetters: [unwanted.seq],
      failing: [],
    });
  });

  test('with a redirect is not sent where that points', async () => {
    const elsewhere = room.receiver.hook();
    const { meeting, hook } = await subscribed((_, response) => {
      response.setHeader('location', elsewhere.url);
      return 307;
    });
    await meeting.say('one');
    await until(() => hook.attempts.length >= 2);
    expect(elsewhere.attempts).toEqual([]);
  });
});
