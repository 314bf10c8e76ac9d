import { expect, onTestFinished, test } from 'vitest';
import { WallClock } from './support/clock.ts';
import { cursorsSaved, meetingsHeld, readiness } from './support/fleet.ts';
import { newFleet } from './support/new-fleet.ts';
import { QUEUE } from './support/redis.ts';
import { until } from './support/until.ts';

const FIVE_MINUTES = 300_000;

test('with its clock stepped back, a worker still retries, sweeps and takes over', async () => {
  const fleet = await newFleet();
  const clock = new WallClock();
  onTestFinished(() => clock.remove());
  const [api, first] = await Promise.all([fleet.add('api', clock.env), fleet.add('worker', clock.env)]);
  const { meeting, hook } = await fleet.subscribed(api, () => 429);
  await meeting.say('retried');
  await until(() => hook.attempts.length > 1);
  const second = await fleet.add('worker', clock.env);

  await clock.set(-FIVE_MINUTES, api.child, first.child, second.child);
  hook.respond = () => 200;
  await hook.hears('retried');
  await cursorsSaved(meeting);

  await ((await meetingsHeld(first)) ? first : second).child.stop('SIGKILL');
  await clock.set(0, api.child);
  await meeting.say('taken over');
  const { body, at } = await hook.hears('taken over', 30_000);
  const signedAt = (await hook.hears('retried')).headers['webhook-timestamp'];
  expect(Math.abs(Number(signedAt) * 1000 - at)).toBeLessThan(FIVE_MINUTES / 5);
  expect(Math.abs(Date.parse(body.timestamp) - at)).toBeLessThan(FIVE_MINUTES / 5);
});

test('a worker whose queue does not answer is not ready, and its sweep delivers meanwhile', async () => {
  const fleet = await newFleet();
  const [api, worker] = await Promise.all([fleet.add('api'), fleet.add('worker')]);
  // BullMQ's every request for a job fails on a key of the wrong type.
  await fleet.redis.client.set(`${QUEUE}:wait`, 'broken');
  const { meeting, hook } = await fleet.subscribed(api);
  await meeting.say('swept');
  await hook.hears('swept');
  expect((await readiness(worker, 503)).error.message).toContain('no jobs from its queue');
  await fleet.redis.client.del(`${QUEUE}:wait`);
  await readiness(worker, 200);
});
