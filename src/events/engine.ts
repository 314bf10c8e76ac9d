import type { Log } from '../base/log.ts';
import type { Metrics } from '../base/metrics.ts';
import type { Settings } from '../base/settings.ts';
import { Slots } from '../base/slots.ts';
import type { Sender } from '../outbound/sender.ts';
import { CommandRunner } from '../redis/commands.ts';
import type { Store } from '../redis/store.ts';
import { Jobs } from './delivery/jobs.ts';
import { RetrySchedule } from './delivery/outcome.ts';
import { reportReachability } from './delivery/reachability.ts';
import { Timers } from './delivery/timers.ts';
import { DeliveryWorker } from './delivery/worker.ts';
import { Logs } from './log/logs.ts';
import { Wakeups } from './log/wakeups.ts';
import { StreamKinds } from './stream-kinds.ts';
import { Challenger } from './subscriptions/challenge.ts';
import { Following } from './subscriptions/following.ts';
import { Inspection } from './subscriptions/inspection.ts';
import { Subscriptions } from './subscriptions/subscriptions.ts';

const SOCKETS_PER_ACCOUNT = { healthy: 4096, failing: 1024 };

/** The events engine. The layer that owns a kind of stream adds its `StreamKind` to `streamKinds`. */
export interface Engine {
  streamKinds: StreamKinds;
  runner: CommandRunner;
  logs: Logs;
  wakeups: Wakeups;
  subscriptions: Subscriptions;
  following: Following;
  inspection: Inspection;
  jobs: Jobs;
  timers: Timers;
  /** It delivers nothing until it is started. */
  worker: DeliveryWorker;
}

export function createEngine(settings: Settings, store: Store, sender: Sender, metrics: Metrics, log: Log): Engine {
  const { redis, vault, capacity } = store;
  const trustedOrigins = settings.trustedCallbackOrigins;
  const streamKinds = new StreamKinds();
  const runner: CommandRunner = new CommandRunner(redis, (streamId) => worker.handOff(streamId));
  const logs = new Logs(runner);
  const wakeups = new Wakeups(store.channels);
  const jobs = new Jobs(store.address);
  const timers = new Timers(jobs);
  reportReachability(timers, streamKinds, runner);
  const worker = new DeliveryWorker({
    redis,
    runner,
    streamKinds,
    logs,
    wakeups,
    jobs,
    timers,
    sender,
    vault,
    schedule: new RetrySchedule(settings.retryDelaysMs),
    trustedOrigins,
    sockets: { healthy: new Slots(SOCKETS_PER_ACCOUNT.healthy), failing: new Slots(SOCKETS_PER_ACCOUNT.failing) },
    metrics,
    log,
  });
  return {
    streamKinds,
    runner,
    logs,
    wakeups,
    jobs,
    timers,
    worker,
    subscriptions: new Subscriptions(
      runner,
      streamKinds,
      new Challenger(redis, sender),
      vault,
      capacity,
      trustedOrigins,
    ),
    following: new Following(runner, streamKinds, wakeups, metrics),
    inspection: new Inspection(runner, streamKinds, trustedOrigins),
  };
}
