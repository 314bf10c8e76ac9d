// A subscription that has ended and is made again has the same id, and takes over what its earlier life left undelivered.

import { now } from '../../base/clock.ts';
import { applyActions } from '../delivery/actions.ts';
import { afterEnd, countUndelivered, type Progress, parseProgress } from '../delivery/progress.ts';
import type { EventType } from '../stream-kinds.ts';
import type { Missed, Subscription } from './types.ts';

export interface Leftovers {
  deadLetters: number[];
  missed?: Missed;
}

export const hasEnded = ({ ended, expiresAt = Infinity }: Subscription, time: number): boolean =>
  ended !== undefined || expiresAt <= time;

/**
 * Reads a stored `{ subscription, progress }`, with the effect of actions that the lease holder has not saved yet, and
 * of the subscription's end if it has ended.
 */
export function parseRecord<More>(json: string): More & { subscription: Subscription; progress: Progress } {
  const record = JSON.parse(json);
  const progress = parseProgress(record.progress);
  applyActions(progress, record.subscription.actions, now());
  return { ...record, progress: hasEnded(record.subscription, now()) ? afterEnd(progress) : progress };
}

/** All that a subscription has missed, once `count` events of its present life are added. */
export function withMissed({ missed, expiresAt }: Subscription, progress: Progress, count: number): Missed | undefined {
  if (count <= 0 || expiresAt === undefined) return missed;
  return {
    count: count + (missed?.count ?? 0),
    position: Math.min(progress.watermark, missed?.position ?? Infinity),
    expiredAt: expiresAt,
  };
}

/** What a new life that starts at the position `from` takes over. That leaves out whatever it will send anyway. */
export async function leftBy(earlierJson: string, type: EventType, from: number): Promise<Leftovers> {
  const { subscription, progress } = parseRecord(earlierJson);
  const deadLetters = progress.deadLetters.filter((seq) => seq <= from);
  const [undelivered, ahead] = await Promise.all([
    countUndelivered(type, subscription, progress),
    type.backlog(subscription, subscription.owner, from),
  ]);
  const passedOver = Math.min(undelivered - ahead, progress.missed ?? Infinity);
  const missed = withMissed(subscription, progress, passedOver);
  return { deadLetters, missed: missed && missed.position < from ? missed : undefined };
}
