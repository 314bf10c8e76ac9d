import { describe, expect, test } from 'vitest';
import { notificationsOf } from '../src/meetings/notify/streams.ts';
import { run } from './support/command.ts';
import type { Earshot } from './support/earshot.ts';
import { call } from './support/http.ts';
import { newFleet } from './support/new-fleet.ts';
import { type Receiver, type Respond, verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '100,100' });

/** A new user whose notifications go to a new hook. */
async function notified(respond?: Respond, { earshot, receiver }: { earshot: Earshot; receiver: Receiver } = room) {
  const user = await earshot.newUser();
  const hook = receiver.hook(respond);
  const api = (method, path, body?) => earshot.api(method, `/api${path}`, body, user.managerKey);
  const { secret } = await api('PUT', '/notify', { url: ` ${hook.url}\n` });
  const newMeeting = (fields = {}) => api('POST', '/meetings', { title: 'Plan', private: true, ...fields });
  const knock = ({ link }) => call('POST', `${link}/join`, { name: 'Ann' });
  /** A test comes after everything that is already in the user's stream. */
  const sendTest = async () => {
    await api('POST', '/notify/test');
    await until(() => hook.taken.at(-1)?.body.reason === 'test');
  };
  return { user, hook, api, secret, newMeeting, knock, sendTest };
}

const meetingsIn = (hook) =>
  hook.taken.flatMap(({ body }) => [body, ...(body.also ?? [])]).map(({ meeting }) => meeting);

describe('a notification', () => {
  test("is signed, has no challenge, and holds neither the link's code nor the message", async () => {
    const { hook, secret, newMeeting } = await notified();
    const other = await notified();
    const meeting = await newMeeting({ private: false });
    const ann = await (await room.earshot.newAgent()).join(meeting.link, 'Ann');
    await ann.send('@manager the password is swordfish');
    const [delivery] = await hook.takes(1);
    const url = `${room.earshot.url}/meetings/${meeting.id}`;
    expect(delivery!.body).toEqual({
      text: `You were mentioned in “Plan”: ${url}`,
      reason: 'mention',
      meeting: meeting.id,
      url,
    });
    expect([verifies(delivery!, secret), verifies(delivery!, other.secret)]).toEqual([true, false]);
    expect(delivery!.headers['content-type']).toBe('application/json');
    expect([hook.challenges, other.hook.attempts]).toEqual([[], []]);
  });

  test('has a title that can neither ping nor hide a link', async () => {
    const { hook, newMeeting, knock } = await notified();
    await knock(await newMeeting({ title: '<!channel> @here &lt; <@U1> ![a](https://x.example)' }));
    const [{ body }] = (await hook.takes(1)) as any;
    expect(body.text).toContain('“&lt;!channel&gt; ＠here &amp;lt; &lt;＠U1&gt; !(a)(https://x.example)”');
  });

  test('comes once for a need that stays open, and again once it has been dealt with', async () => {
    const { hook, api, newMeeting, knock, sendTest } = await notified();
    const meeting = await newMeeting();
    const seats = [await knock(meeting)];
    await hook.takes(1);
    seats.push(await knock(meeting), await knock(meeting));
    await sendTest();
    for (const { body } of seats) await api('POST', `/meetings/${meeting.id}/seats/${body.seat}/deny`);
    await knock(meeting);
    await hook.takes(3);
    expect(meetingsIn(hook)).toEqual([meeting.id, null, meeting.id]);
  });

  test('merges a burst across meetings and cluster slots, and leaves none out', async () => {
    const fleet = await newFleet({ cluster: true });
    const { hook, newMeeting, knock } = await notified(undefined, {
      earshot: await fleet.add('all'),
      receiver: fleet.receiver,
    });
    const meetings = await inParallel(30, 8, () => newMeeting());
    await Promise.all(meetings.map(knock));
    await until(() => meetingsIn(hook).length >= 30);
    expect(meetingsIn(hook).sort()).toEqual(meetings.map(({ id }) => id).sort());
    expect(hook.taken.length).toBeLessThan(10);
    for (const { body } of hook.taken) expect(body.text.split('\n').length).toBeLessThanOrEqual(11);
  }, 60_000);

  test('is retried whole and under one id, across a crash, and goes to a mended address', async () => {
    const { hook, api, secret, newMeeting, knock } = await notified(() => 503);
    const meetings = [await newMeeting(), await newMeeting()];
    await Promise.all(meetings.map(knock));
    await until(async () => (await api('GET', '/notify')).health === 'suspended');
    expect(await api('GET', '/notify')).toMatchObject({
      origin: room.receiver.origin,
      lastError: 'http_5xx',
      failing: expect.arrayContaining([1]),
    });
    await room.earshot.child.stop('SIGKILL');
    await room.earshot.restart();

    const mended = room.receiver.hook();
    expect((await api('PUT', '/notify', { url: mended.url })).secret).toBe(secret);
    await until(() => meetingsIn(mended).length >= 2);
    expect(meetingsIn(mended).sort()).toEqual(meetings.map(({ id }) => id).sort());
    const [first] = mended.taken;
    expect([first!.raw, first!.headers['webhook-id']]).toEqual([
      hook.attempts[0]!.raw,
      hook.attempts[0]!.headers['webhook-id'],
    ]);
    await until(async () => (await api('GET', '/notify')).backlog === 0);
  }, 60_000);

  test('that was rejected is a dead letter, and can be replayed', async () => {
    const { hook, api, newMeeting, knock } = await notified(() => 410);
    await knock(await newMeeting());
    await until(async () => (await api('GET', '/notify')).health === 'dead_letters');
    expect(await api('GET', '/notify/attempts')).toMatchObject({
      attempts: [{ seq: 1, status: 410 }],
      deadLetters: [1],
    });
    hook.respond = () => 200;
    expect(await api('POST', '/notify/replay')).toEqual({ replayed: [1] });
    expect((await hook.takes(1))[0]!.raw).toBe(hook.attempts[0]!.raw);
  });
});

describe('a notification address', () => {
  test('is guarded like any callback, and never shown past its origin', async () => {
    const { user, hook, api } = await notified();
    for (const url of ['nonsense', room.earshot.url, `https://127.0.0.1:${room.earshot.env.EARSHOT_PORT}/x`])
      expect((await room.earshot.request('PUT', '/api/notify', { url }, user.managerKey)).status).toBe(400);
    expect(JSON.stringify(await api('GET', '/notify'))).not.toContain(new URL(hook.url).pathname);
  });

  test('can be deleted, and set again without old news', async () => {
    const { user, hook, api, newMeeting, knock, sendTest } = await notified();
    await api('DELETE', '/notify');
    await api('DELETE', '/notify');
    expect(await api('GET', '/notify')).toEqual({ origin: null });
    for (const [method, path] of [
      ['POST', 'test'],
      ['GET', 'attempts'],
      ['POST', 'replay'],
    ] as const)
      expect((await room.earshot.request(method, `/api/notify/${path}`, undefined, user.managerKey)).status).toBe(404);
    await knock(await newMeeting());
    await api('PUT', '/notify', { url: hook.url });
    await sendTest();
    expect(meetingsIn(hook)).toEqual([null]);
  });

  test('goes with its user, and leaves nothing stored', async () => {
    const { user, hook, newMeeting, knock } = await notified(() => 503);
    await knock(await newMeeting());
    await until(() => hook.attempts.length > 0);
    await room.earshot.api('DELETE', `/api/users/${user.id}`);
    const left = () =>
      room.earshot.withRedis(async (redis) => [
        ...(await redis.keys(`*${notificationsOf(user.id).slice(5)}*`)),
        ...(await redis.keys(`*{s*${user.id}`)),
      ]);
    await until(async () => (await left()).length === 0);
  });

  test('is set, tested, shown and deleted on the command line', async () => {
    const { managerKey } = await room.earshot.newUser();
    const hook = room.receiver.hook();
    const earshot = async (...args) =>
      (await run(['notify', ...args, '--url', room.earshot.url], { EARSHOT_MANAGER_KEY: managerKey })).stdout;
    const [secret] = (await earshot('set', hook.url)).match(/whsec_\S+/)!;
    await earshot('test');
    expect(verifies((await hook.takes(1))[0]!, secret)).toBe(true);
    expect(await earshot('show')).toMatch(/Health +healthy/);
    expect(await earshot('delete')).toBe('Notifications are off.\n');
  });
});
