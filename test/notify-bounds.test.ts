import { expect, test } from 'vitest';
import { LIMITS } from '../src/base/limits.ts';
import { notificationsOf } from '../src/meetings/notify/streams.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { range, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '100,100' });

async function newUser() {
  const { id, managerKey } = await room.earshot.newUser();
  const api = (method, path, body?) => room.earshot.api(method, `/api${path}`, body, managerKey);
  const newMeeting = () => api('POST', '/meetings', { title: 'Plan', private: true });
  const knock = async (meeting?) => call('POST', `${(meeting ?? (await newMeeting())).link}/join`, { name: 'Ann' });
  /** The logs of the user's needs in each shard, and of their notifications. */
  const logs = () => room.earshot.withRedis((redis) => redis.keys(`*${notificationsOf(id).slice(5)}:log`));
  return { api, newMeeting, knock, logs };
}

test('deleting an address frees what it was owed, and no more needs are collected', async () => {
  const { api, knock, logs } = await newUser();
  const hook = room.receiver.hook(() => 503);
  await api('PUT', '/notify', { url: hook.url });
  await api('POST', '/notify/test');
  await until(() => hook.attempts.length > 0);
  await api('DELETE', '/notify');
  await knock();
  expect(await logs()).toEqual([]);
});

test('an address that is set and deleted at once either hears needs or is gone', async () => {
  const users = await Promise.all(range(6).map(newUser));
  await Promise.all(
    users.map(async ({ api, knock }, index) => {
      const hook = room.receiver.hook();
      const steps = [() => api('PUT', '/notify', { url: hook.url }), () => api('DELETE', '/notify')];
      await steps[0]!();
      await Promise.all((index % 2 ? steps.toReversed() : steps).map((step) => step()));
      if ((await api('GET', '/notify')).origin === null) await steps[0]!();
      await knock();
      expect((await hook.takes(1))[0]!.body.reason).toBe('knock');
    }),
  );
});

test('needs that cannot be passed on stop queueing at a limit, and still show in the list', async () => {
  const { api, newMeeting, knock, logs } = await newUser();
  await api('PUT', '/notify', { url: room.receiver.hook().url });
  const meeting = await newMeeting();
  const { seat } = (await knock(meeting)).body;
  await api('POST', `/meetings/${meeting.id}/seats/${seat}/deny`);
  const log = (await logs()).find((key) => key.includes('nds_'))!;
  await room.earshot.withRedis(async (redis) => {
    // Nothing announces these entries, so they stay unforwarded.
    const entry = JSON.parse((await redis.lindex(log, -1))!);
    const queued = range(LIMITS.needsQueuedPerShard).map((index) => JSON.stringify({ ...entry, seq: index + 2 }));
    await until(async () => (await api('GET', '/notify')).lastDeliveryAt);
    await redis.rpush(log, ...queued);
    await knock(meeting);
    expect(await redis.lindex(log, -1)).toBe(queued.at(-1));
  });
  expect((await api('GET', `/meetings/${meeting.id}`)).needsYou).toEqual(['knock']);
});
