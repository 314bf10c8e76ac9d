import { describe, expect, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { cursorsSaved, readiness } from './support/fleet.ts';
import { newFleet } from './support/new-fleet.ts';
import { delayedJobs, QUEUE } from './support/redis.ts';
import { inParallel, range, until } from './support/until.ts';

test('a healthy callback is served while 1,000 others hang on its host, half of them in its meeting', async () => {
  const fleet = await newFleet({ tls: false });
  const earshot = await fleet.add('all');
  let hanging = 0;
  let servedBeside = 0;
  const { meeting, hook } = await fleet.subscribed(earshot, () => {
    if (hanging === 1000) servedBeside++;
    return 200;
  });
  const hung = range(10).map(() =>
    fleet.receiver.hook((_, response) => {
      hanging++;
      response.on('close', () => hanging--);
      return undefined;
    }),
  );
  const other = await earshot.newMeeting();
  const agent = await earshot.newAgent();
  await inParallel(100, 10, async (index) => {
    const seat = await agent.join((index % 2 ? meeting : other).link, `Seat ${index}`);
    for (const { url } of hung) await seat.subscribe(url);
  });

  await other.say('hang');
  let said = 0;
  // The hung ones time out and are retried, so this goes on until enough deliveries have met all of them hanging.
  await until(async () => {
    await meeting.say(String(said++));
    await hook.takes(said);
    return servedBeside >= 20;
  }, 60_000);
  expect(hook.attempts.map(({ text }) => text)).toEqual(range(said).map(String));
}, 120_000);

test("a backlog larger than the worker's heap costs one job, and then arrives in order", async () => {
  const fleet = await newFleet({ tls: false });
  const { client } = fleet.redis;
  await client.config('SET', 'appendfsync', 'no');
  const [api, worker] = await Promise.all([
    fleet.add('api'),
    fleet.add('worker', { NODE_OPTIONS: '--max-old-space-size=80', EARSHOT_RETRY_DELAYS_MS: '600000' }),
  ]);
  const seqs: number[] = [];
  const { meeting, hook, grant } = await fleet.subscribed(api, () => 503);
  await inParallel(3000, 8, () => meeting.say('x'.repeat(32_000)));
  await until(async () => (await meeting.api('GET', '/subscriptions')).subscriptions[0].health === 'retrying');
  await until(async () => (await client.llen(`${QUEUE}:wait`)) === 0);
  expect(await delayedJobs(client)).toHaveLength(1);
  expect(hook.attempts).toHaveLength(1);

  hook.respond = ({ body }) => {
    seqs.push(body.data.message.seq);
    hook.attempts.length = 0;
    return 200;
  };
  await meeting.api('POST', `/subscriptions/${grant.id}/replay`);
  await until(() => seqs.length === 3000 || !worker.child.running, 90_000);
  expect(seqs).toEqual(range(3000).map((index) => index + 2));
  await until(async () => (await delayedJobs(client)).length === 0);
}, 180_000);

describe.each([
  {
    trouble: 'away',
    cause: 'not answering',
    begin: (redis) => redis.child.stop('SIGKILL'),
    end: (redis) => redis.restart(),
  },
  {
    trouble: 'full',
    cause: 'out of memory',
    begin: (redis) => redis.client.config('SET', 'maxmemory', '1'),
    end: (redis) => redis.client.config('SET', 'maxmemory', '0'),
  },
])('while Redis is $trouble', ({ cause, begin, end }) => {
  test('requests fail with a retryable error, /readyz says why, and only what was stored is acknowledged', async () => {
    const fleet = await newFleet();
    const earshot = await fleet.add('all');
    const { meeting, seat, hook } = await fleet.subscribed(earshot);
    const speaker = await meeting.seat('Speaker');
    await speaker.send('before');
    await cursorsSaved(meeting);

    await begin(fleet.redis);
    expect((await readiness(earshot, 503)).error.message).toContain(cause);
    for (const [path, body] of [
      [`/api/meetings/${meeting.id}/messages`, { text: 'refused' }],
      ['/api/meetings', { title: 'Refused' }],
      ['/api/keys', { name: 'refused' }],
    ] as const) {
      expect(await earshot.request('POST', path, body)).toMatchObject({
        status: 503,
        headers: { 'retry-after': '1' },
        body: { error: { code: 'unavailable', message: expect.stringContaining(cause) } },
      });
    }
    await expect(speaker.send('refused')).rejects.toThrow(cause);
    await expect(seat.subscribe(fleet.receiver.hook().url)).rejects.toThrow(cause);

    await end(fleet.redis);
    await readiness(earshot, 200);
    await speaker.send('after');
    await hook.hears('after');
    expect([hook.texts, textsOf(await meeting.api('GET', '/messages'))]).toEqual(
      range(2).map(() => ['before', 'after']),
    );
    expect((await earshot.api('GET', '/api/meetings')).meetings).toHaveLength(1);
    expect((await meeting.api('GET', '/subscriptions')).subscriptions).toHaveLength(1);
  });
});

test('a Redis that hangs fails a send instead of holding it, and its repeat is stored once', async () => {
  const fleet = await newFleet();
  const earshot = await fleet.add('all');
  const { meeting, hook } = await fleet.subscribed(earshot);
  const say = () => meeting.say('once', { idempotencyKey: 'once' });
  fleet.redis.child.process.kill('SIGSTOP');
  await expect(say()).rejects.toThrow('503');
  await readiness(earshot, 503);
  fleet.redis.child.process.kill('SIGCONT');
  await until(say);
  await hook.hears('once');
  expect(textsOf(await meeting.api('GET', '/messages'))).toEqual(['once']);
});

test('with Redis full, Earshot still starts, reads and deletes, which is how room is made', async () => {
  const fleet = await newFleet();
  const { client } = fleet.redis;
  const earshot = await fleet.add('all');
  const [{ meeting: small, hook }, large] = [await fleet.subscribed(earshot), await earshot.newMeeting()];
  const text = 'x'.repeat(32_000);
  await inParallel(300, 4, () => large.say(text));
  const used = Number(/used_memory:(\d+)/.exec(await client.info('memory'))![1]);
  await client.config('SET', 'maxmemory', used - 4_000_000);
  await expect(small.say('no room')).rejects.toThrow('503');

  await earshot.restart();
  expect((await large.api('GET', '/messages')).messages[0].text).toBe(text);
  await large.api('DELETE');
  await until(() => small.say('room'));
  await hook.hears('room');
  await readiness(earshot, 200);
});
