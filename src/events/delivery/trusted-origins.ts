import { primariesOf } from '../../redis/connection.ts';
import { keys } from '../../redis/keys.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { reviseStream } from './commands.ts';
import type { DeliveryContext } from './feed.ts';
import { allowedTarget } from './route.ts';

const KEYS_PER_SCAN = 1000;

/**
 * A changed setting blocks or frees subscriptions in streams that no worker holds, since they are owed nothing. This
 * has a worker take those up, so that who counts as listening is true before the next event. Safe to repeat.
 */
export async function applyTrustedOrigins({ redis, runner, trustedOrigins }: DeliveryContext): Promise<void> {
  const earlier: string[] = JSON.parse((await redis.get(keys.trustedOrigins)) ?? '[]');
  if (earlier.toSorted().join() === trustedOrigins.toSorted().join()) return;

  const isAffected = (subscription: Subscription): boolean =>
    !allowedTarget(subscription, earlier) !== !allowedTarget(subscription, trustedOrigins);
  const reviseIfAffected = async (key: string): Promise<void> => {
    const affected = (await redis.hvals(key)).map((json): Subscription => JSON.parse(json)).find(isAffected);
    if (affected) await reviseStream(runner, { stream: affected.stream });
  };
  for (const node of primariesOf(redis)) {
    for await (const batch of node.scanStream({ match: keys.inEveryStream('subscriptions'), count: KEYS_PER_SCAN }))
      await Promise.all(batch.map(reviseIfAffected));
  }
  await redis.set(keys.trustedOrigins, JSON.stringify(trustedOrigins));
}
