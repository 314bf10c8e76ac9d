import { expect, test } from 'vitest';
import { inboxOf } from './support/inbox.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();

test('a seat stops listening when its origin is no longer trusted, and starts when it is again, with nothing said', async () => {
  const meeting = await room.earshot.newMeeting();
  const [ann, bob] = [await meeting.seat('Ann'), await meeting.seat('Bob')];
  const hooks = [room.receiver.hook(), room.receiver.hook()];
  await ann.subscribe(hooks[0].url);
  await inboxOf(bob.agent).subscribe(hooks[1].url);
  const becomes = (listening: boolean) =>
    until(async () => {
      const { seats, needsYou } = await meeting.api('GET');
      return seats.every((seat) => seat.listening === listening) && needsYou.includes('delivery') !== listening;
    });
  await becomes(true);

  await room.earshot.restart({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: undefined });
  await becomes(false);
  await room.earshot.restart({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: room.receiver.origin });
  await becomes(true);
  await meeting.say('back');
  for (const hook of hooks) await hook.hears('back');
  expect(hooks.map(({ attempts }) => attempts.length)).toEqual([1, 1]);
});
