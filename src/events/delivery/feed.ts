import type { Vault } from '../../base/crypto.ts';
import type { Log } from '../../base/log.ts';
import type { Metrics } from '../../base/metrics.ts';
import type { Slots } from '../../base/slots.ts';
import type { Sender } from '../../outbound/sender.ts';
import type { CommandRunner } from '../../redis/commands.ts';
import type { Connection } from '../../redis/connection.ts';
import type { Logs } from '../log/logs.ts';
import type { Wakeups } from '../log/wakeups.ts';
import type { StreamKinds } from '../stream-kinds.ts';
import type { Subscription } from '../subscriptions/types.ts';
import type { Jobs } from './jobs.ts';
import type { Outcome, RetrySchedule } from './outcome.ts';
import type { Progress } from './progress.ts';
import type { Tail } from './tail.ts';
import type { Timers } from './timers.ts';

/** What every part of a worker works with. */
export interface DeliveryContext {
  redis: Connection;
  runner: CommandRunner;
  streamKinds: StreamKinds;
  logs: Logs;
  wakeups: Wakeups;
  jobs: Jobs;
  timers: Timers;
  sender: Sender;
  vault: Vault;
  schedule: RetrySchedule;
  trustedOrigins: string[];
  /** Failing lanes have sockets of their own, so that they can never use up the healthy ones'. */
  sockets: { healthy: Slots; failing: Slots };
  metrics: Metrics;
  log: Log;
}

/** A leased stream, as its lanes see it. */
export interface LaneHost {
  readonly id: string;
  readonly context: DeliveryContext;
  readonly tail: Tail;
  readonly head: number;
  readonly revision: number;
  readonly closed: boolean;
  maySend(): boolean;
  /** Asks for its lanes' progress to be saved. */
  changed(urgent: boolean): void;
}

/** One request to a callback. */
export interface Delivery {
  webhookId: string;
  /** The JSON as bytes, which the garbage collector need not copy while the request is in flight. */
  body: Buffer;
  /** Only an event from the log has a `seq`, and the time at which it was appended. */
  seq?: number;
  at?: number;
  /** Records how the attempt ended, where that is more than `recordOutcome` on the `seq`. */
  record?(outcome: Outcome, now: number): void;
}

/** A request to make, a read to wait for, the time of the next thing to do, or the end of a closed stream. */
export type Step = Delivery | Promise<unknown> | number | 'drained';

/** Decides what a lane sends next. */
export interface Feed {
  next(subscription: Subscription, progress: Progress, now: number): Step;
  /** Lets go of what was read ahead, when the lane goes idle. */
  forget(): void;
}

/** The same for every attempt, in any process. */
export function webhookIdOf(vault: Vault, subscription: Subscription, occasion: string, prefix = 'msg_'): string {
  return prefix + vault.tag('webhook-id', `${subscription.id}:${occasion}`);
}
