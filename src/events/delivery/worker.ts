import { setTimeout as sleep } from 'node:timers/promises';
import { continueFrom, now } from '../../base/clock.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { ATTEMPT_TIMEOUT_MS } from '../../outbound/sockets.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import { SHARDS, shardOf } from '../../redis/keys.ts';
import { Balance, loadReports } from './balance.ts';
import { sweep } from './commands.ts';
import type { DeliveryContext } from './feed.ts';
import type { LeasedStream } from './leased-stream.ts';
import { RENEW_EVERY_MS, ShardLease } from './shard-lease.ts';
import { TIMER_HORIZON_MS } from './timers.ts';
import { applyTrustedOrigins } from './trusted-origins.ts';

const KEEP_IDLE_MS = 30 * MINUTE_MS;
/** A larger heap makes every delivery pay for collecting it. A stream that was let go costs one command to lease again. */
const MOST_IDLE_LANES = 40_000;
const MOST_MOVED_AT_ONCE = 200;
const RESTART_CONSUMER_AFTER_MS = 12_000;
const STALLED_AFTER_MS = 15_000;

/** The part of a process that delivers: it leases streams, sweeps for overdue ones, and consumes the queue. */
export class DeliveryWorker {
  private readonly leases: ShardLease[];
  private readonly balance: Balance;
  /** Other interrupted work that each sweep finishes. */
  private readonly chores: (() => Promise<void>)[] = [];
  private running = false;
  private timer: NodeJS.Timeout | undefined;
  private sweeping = false;
  private originsApplied: Promise<void> | undefined;
  private sweptAt = performance.now();
  private consumerStartedAt = 0;

  constructor(private readonly context: DeliveryContext) {
    this.leases = SHARDS.map((shard) => new ShardLease(shard, context));
    this.balance = new Balance(context.redis);
  }

  withEachSweep(chore: () => Promise<void>): void {
    this.chores.push(chore);
  }

  async start(): Promise<void> {
    // The stored times lie ahead if the machine's clock was stepped back while no worker ran.
    for (const [, { at }] of await loadReports(this.context.redis)) continueFrom(at);
    this.running = true;
    this.timer = setInterval(() => this.upkeep(), RENEW_EVERY_MS);
    this.upkeep();
  }

  /** Lets requests in flight finish, so that the next holder repeats none of them. */
  async stop(): Promise<void> {
    this.running = false;
    const stoppingJobs = this.context.jobs.stopConsuming();
    for (const lease of this.leases) lease.stopSending();
    const deadline = performance.now() + ATTEMPT_TIMEOUT_MS + 200;
    const drain = async (lease: ShardLease): Promise<void> => {
      while (lease.streams.size > 0 && performance.now() < deadline) {
        await lease.release([...lease.streams.values()].filter((stream) => !stream.busy));
        if (lease.streams.size > 0) await sleep(20);
      }
      await lease.releaseAll();
    };
    await Promise.allSettled([stoppingJobs, this.balance.leave(), ...this.leases.map(drain)]);
    clearInterval(this.timer);
  }

  /** Finds a worker for a stream. Taking it here saves a job, so this one does unless it has more than its share. */
  handOff(streamId: string): void {
    if (this.running && this.balance.hasRoom(this.leasedCount)) void this.wake(streamId);
    else this.context.jobs.handOff(streamId);
  }

  findProblem(): string | undefined {
    if (performance.now() - this.sweptAt > STALLED_AFTER_MS) return 'this worker has not swept lately';
    return this.context.jobs.silentMs > STALLED_AFTER_MS ? 'this worker gets no jobs from its queue' : undefined;
  }

  updateGauges(): void {
    const { metrics } = this.context;
    const time = now();
    const counts: Record<string, number> = Object.fromEntries(
      this.context.streamKinds.listenerKinds().map((kind) => [kind, 0]),
    );
    let oldest = time;
    for (const stream of this.leased()) {
      for (const { subscription, owedSince, progress } of stream.lanes.values()) {
        counts[subscription.kind] = (counts[subscription.kind] ?? 0) + 1;
        oldest = Math.min(oldest, owedSince ?? progress.failedSince ?? time);
      }
    }
    metrics.streamsLeased.set(this.leasedCount);
    metrics.backlogAge.set((time - oldest) / 1000);
    for (const [kind, count] of Object.entries(counts)) metrics.listeners.set({ kind }, count);
  }

  private get leasedCount(): number {
    return this.leases.reduce((sum, lease) => sum + lease.streams.size, 0);
  }

  private *leased(): Generator<LeasedStream> {
    for (const lease of this.leases) yield* lease.streams.values();
  }

  private wake(streamId: string): Promise<void> {
    return (this.leases[shardOf(streamId)] as ShardLease).wake(streamId);
  }

  private upkeep(): void {
    const tasks = [
      ...this.leases.map((lease) => lease.renew()),
      ...this.leases.map((lease) => this.releaseIdle(lease)),
    ];
    if (this.running) {
      this.keepConsuming();
      tasks.push(this.sweep(), this.shareOut(), this.applyOriginsOnce());
    }
    for (const task of tasks) task.catch((error) => logUnforeseen(this.context.log, error, 'upkeep failed'));
  }

  /** After a failure, the next upkeep tries again. */
  private applyOriginsOnce(): Promise<void> {
    this.originsApplied ??= applyTrustedOrigins(this.context).catch((error) => {
      this.originsApplied = undefined;
      throw error;
    });
    return this.originsApplied;
  }

  /** The due sets say what is owed, so this finds whatever a lost hint, job or worker has left undone. */
  private async sweep(): Promise<void> {
    if (this.sweeping) return;
    this.sweeping = true;
    const sweepShard = async (shard: number): Promise<void> => {
      const { runner, timers, log } = this.context;
      const { result, rows } = await sweep(runner, {
        shard,
        nextSweepMs: RENEW_EVERY_MS,
        timerHorizonMs: TIMER_HORIZON_MS,
      });
      for (let index = 0; index < rows.length; index += 2) {
        timers
          .found(rows[index] as string, Number(rows[index + 1]))
          .catch((error) => logUnforeseen(log, error, 'a timer failed'));
      }
      for (const [streamId, leaseLeftMs] of Object.entries(result)) {
        // Never through the queue alone: the sweep has to work when BullMQ does not.
        if (leaseLeftMs === 0) void this.wake(streamId);
        else this.context.jobs.handOff(streamId, leaseLeftMs);
      }
    };
    try {
      await Promise.all(SHARDS.map(sweepShard));
      this.sweptAt = performance.now();
    } finally {
      this.sweeping = false;
    }
    await Promise.all(this.chores.map((chore) => chore()));
  }

  /** A BullMQ consumer can stay deaf after an outage. */
  private keepConsuming(): void {
    const { jobs, timers, log } = this.context;
    const silentMs = Math.min(jobs.silentMs, performance.now() - this.consumerStartedAt);
    if (jobs.isConsuming && silentMs < RESTART_CONSUMER_AFTER_MS) return;
    if (jobs.isConsuming) log.warn('the queue has not answered lately; restarting its consumer');
    this.consumerStartedAt = performance.now();
    jobs.consume((job) => ('timer' in job ? timers.fire(job.timer) : this.wake(job.stream)));
  }

  private releaseIdle(lease: ShardLease): Promise<void> {
    const idleBefore = now() - KEEP_IDLE_MS;
    const releasing: LeasedStream[] = [];
    const staying: LeasedStream[] = [];
    let surplus = -MOST_IDLE_LANES / SHARDS.length;
    for (const stream of lease.streams.values()) {
      if (stream.lastActiveAt < idleBefore && !stream.busy) {
        releasing.push(stream);
      } else {
        staying.push(stream);
        surplus += stream.lanes.size;
      }
    }
    if (surplus > 0) staying.sort((a, b) => b.lastActiveAt - a.lastActiveAt);
    for (let stream = staying.pop(); stream && surplus > 0; stream = staying.pop()) {
      if (stream.busy) continue;
      releasing.push(stream);
      surplus -= stream.lanes.size;
    }
    return lease.release(releasing);
  }

  /** Gives up the liveliest streams that have no request in flight. Each one's next event is a job for any worker. */
  private async shareOut(): Promise<void> {
    const surplus = await this.balance.surplus(this.leasedCount);
    if (surplus === 0) return;
    const leaving = [...this.leased()]
      .filter((stream) => !stream.busy)
      .sort((a, b) => b.lastActiveAt - a.lastActiveAt)
      .slice(0, Math.min(surplus, MOST_MOVED_AT_ONCE));
    await Promise.all(this.leases.map((lease) => lease.release(leaving.filter(({ id }) => lease.streams.has(id)))));
  }
}
