import { nameKeys } from '../../../base/name-keys.ts';
import { loadScript } from '../../script.ts';
import { type StepContext, scanKeys } from '../step.ts';

/** Format 1 left every mark out of a name's keys, so that it took मीना and मोना for one name. */
export async function recomputeNameKeys(context: StepContext): Promise<void> {
  const { redis } = context;
  const setKeys = loadScript(redis, new URL('lua/set-name-keys.lua', import.meta.url));

  async function inMeeting(namesKey: string): Promise<void> {
    const seatsKey = namesKey.replace(/names$/, 'seats');
    const presentSeats = [...new Set(await redis.hvals(namesKey))];
    for (const record of await redis.hmget(seatsKey, ...presentSeats)) {
      const seat: { id: string; name: string; nameKeys: string[] } = JSON.parse(record as string);
      const keys = nameKeys(seat.name);
      if (keys.join() !== seat.nameKeys.join()) await setKeys(namesKey, seatsKey, seat.id, ...keys);
    }
  }
  for await (const batch of scanKeys(context, 'earshot:{s*}:meeting:*:names')) await Promise.all(batch.map(inMeeting));
}
