import { describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { positionOf, SECRET, Seat } from './support/agent.ts';
import { verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { expectSilence, newSubscriber } from './support/subscriber.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50' });
const DAY_MS = 86_400_000;
const secretOf = (bytes, fill = 1) => `whsec_${Buffer.alloc(bytes, fill).toString('base64')}`;
const scene = (options = {}) => newSubscriber(room, options);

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
    await expectSilence(room, lapsing);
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

    const stored = await room.earshot.withRedis((redis) => redis.hvals(keys.inStream(meeting.id, 'subscriptions')));
    expect(stored).toHaveLength(1);
    for (const secret of [SECRET, rotated]) expect(stored[0]).not.toContain(secret.slice(6, 26));
    await room.earshot.editStored(
      keys.inStream(meeting.id, 'subscriptions'),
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
    expect([grant.truncated, positionOf(grant.cursor)]).toEqual([true, seq - 1]);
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
    await expectSilence(room, ending);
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
    const leftOver = reason === 'deleted' ? `*${meeting.id}*` : keys.inStream(meeting.id, 'progress');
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
