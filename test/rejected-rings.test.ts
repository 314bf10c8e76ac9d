import { expect, test } from 'vitest';
import { useRoom } from './support/room.ts';
import { newSubscription } from './support/subscriber.ts';
import { until } from './support/until.ts';

const room = useRoom();

test('a doorbell is not healthy while its rings are rejected, and is again once one is accepted', async () => {
  const { meeting, seat, hook, health } = await newSubscription(room, () => 410, { name: 'meeting.unread' });
  await meeting.say('one');
  await until(async () => (await health()).health !== 'healthy', 10_000);
  expect(await health()).toMatchObject({ health: 'dead_letters', deadLetters: [], unlistedDeadLetters: 1 });

  hook.respond = () => 200;
  await seat.read();
  await meeting.say('two');
  await hook.takes(1);
  await until(async () => (await health()).health === 'healthy');
  expect(await health()).not.toHaveProperty('unlistedDeadLetters');
});
