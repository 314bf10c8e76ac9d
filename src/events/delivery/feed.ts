import type { Vault } from '../../base/crypto.ts';
import type { Log } from '../../base/log.ts';
import type { Metrics } from '../../base/metrics.ts';
import type { Slots } from '../../base/slots.ts';
import type { MeetingLog } from '../../meetings/messages/log.ts';
import type { Scripts } from '../../meetings/scripts.ts';
import type { Sender } from '../../outbound/sender.ts';
import type { Connection } from '../../redis/connection.ts';
import type { Wakeups } from '../log/wakeups.ts';
import type { Subscription } from '../subscriptions/types.ts';
import type { Jobs } from './jobs.ts';
import type { RetrySchedule } from './outcome.ts';
import type { Progress } from './progress.ts';
import type { Tail } from './tail.ts';

/** What every part of a worker works with. */
export interface DeliveryContext {
  redis: Connection;
  scripts: Scripts;
  meetingLog: MeetingLog;
  wakeups: Wakeups;
  jobs: Jobs;
  sender: Sender;
  vault: Vault;
  schedule: RetrySchedule;
  trustedOrigins: string[];
  /** Failing lanes have a budget of their own, so that they can never use up the healthy ones'. */
  socketBudgets: { healthy: Slots; failing: Slots };
  metrics: Metrics;
  log: Log;
}

/** The meeting, as its lanes see it. */
export interface LaneHost {
  readonly id: string;
  readonly context: DeliveryContext;
  readonly tail: Tail;
  readonly head: number;
  readonly revision: number;
  readonly closed: boolean;
  maySend(): boolean;
  changed(urgent: boolean): void;
}

export interface Letter {
  webhookId: string;
  json: string;
  /** Only an event from the log has a `seq`. */
  seq?: number;
  at?: number;
  /** A notice that is not worth holding events back for, if the endpoint refuses it. */
  expendable?: boolean;
  /** Called once the endpoint has taken or rejected it. */
  done?(now: number): void;
}

/** A letter to send, a read to wait for, the time of the next thing to do, or the end of a closed meeting. */
export type Step = Letter | Promise<unknown> | number | 'drained';

/** What a lane sends: the log's events, or a doorbell's rings. */
export interface Feed {
  next(subscription: Subscription, progress: Progress, now: number): Step;
  /** Lets go of what was read ahead. */
  rest(): void;
}

/** The same for every attempt, in any process. */
export function webhookIdOf(vault: Vault, subscription: Subscription, occasion: string, prefix = 'msg_'): string {
  return prefix + vault.tag('webhook-id', `${subscription.id}:${occasion}`);
}
