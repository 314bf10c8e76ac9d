import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../base/time.ts';
import type { Scripts } from '../../meetings/scripts.ts';
import { ATTEMPT_TIMEOUT_MS } from '../../outbound/sockets.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import { keys, SHARDS, shardOf } from '../../redis/keys.ts';
import { Balance } from './balance.ts';
import type { DeliveryContext } from './feed.ts';
import { SWEEP_EVERY_MS } from './jobs.ts';
import type { HeldMeeting } from './leased-stream.ts';
import { RENEW_EVERY_MS, ShardLease } from './shard-lease.ts';

const KEEP_IDLE_MS = 30 * MINUTE_MS;
/** A larger heap makes every delivery pay for collecting it. A meeting that was let go costs one job to take again. */
const MOST_IDLE_LANES = 40_000;
/** Past this many waiting jobs the workers are busy enough, and a sweep would only repeat them. */
const MOST_WAITING_JOBS = 2000;
const MOST_MOVED_AT_ONCE = 200;
const SWEEP_OVERDUE_MS = 3 * SWEEP_EVERY_MS;

/** A worker: holds meetings, sweeps, and restarts its BullMQ worker when sweeps stop coming. */
export class Deliverer {
  private readonly leases: ShardLease[];
  private readonly balance: Balance;
  private stopping = false;
  private timer: NodeJS.Timeout | undefined;
  private restartedAt = 0;

  constructor(
    private readonly context: DeliveryContext,
    private readonly scripts: Scripts,
    /** Other interrupted work that a sweep should finish. */
    private readonly alsoSweep: () => Promise<void>,
  ) {
    this.leases = SHARDS.map((shard) => new ShardLease(shard, context, scripts));
    this.balance = new Balance(context.redis);
  }

  async start(): Promise<void> {
    this.timer = setInterval(() => this.upkeep(), RENEW_EVERY_MS);
    // A full Redis must not keep Earshot from starting: deleting meetings is how room is made.
    await this.work()
      .then(() => this.sweep())
      .catch((error) => logUnforeseen(this.context.log, error, 'starting the queue worker failed'));
  }

  /** Lets requests in flight finish, so that the next holder repeats none of them. */
  async stop(): Promise<void> {
    this.stopping = true;
    const stoppingJobs = this.context.jobs.stopWorking();
    for (const lease of this.leases) lease.stopSending();
    const deadline = Date.now() + ATTEMPT_TIMEOUT_MS + 200;
    const drain = async (lease: ShardLease): Promise<void> => {
      while (lease.meetings.size > 0 && Date.now() < deadline) {
        await lease.release([...lease.meetings.values()].filter((meeting) => !meeting.busy));
        if (lease.meetings.size > 0) await sleep(20);
      }
      await lease.releaseAll();
    };
    await Promise.allSettled([stoppingJobs, this.balance.leave(), ...this.leases.map(drain)]);
    clearInterval(this.timer);
  }

  updateGauges(): void {
    const { metrics } = this.context;
    const now = Date.now();
    const counts = { webhook: 0, doorbell: 0 };
    let oldest = now;
    for (const meeting of this.held()) {
      for (const lane of meeting.lanes.values()) {
        counts[lane.progress.bell ? 'doorbell' : 'webhook']++;
        oldest = Math.min(oldest, lane.owedSince ?? lane.progress.failedSince ?? now);
      }
    }
    metrics.meetingsHeld.set(this.heldCount);
    metrics.backlogAge.set((now - oldest) / 1000);
    for (const [kind, count] of Object.entries(counts)) metrics.listeners.set({ kind }, count);
  }

  private get heldCount(): number {
    return this.leases.reduce((sum, lease) => sum + lease.meetings.size, 0);
  }

  private *held(): Generator<HeldMeeting> {
    for (const lease of this.leases) yield* lease.meetings.values();
  }

  private work(): Promise<void> {
    this.restartedAt = Date.now();
    return this.context.jobs.work({
      wake: (meetingId) => (this.leases[shardOf(meetingId)] as ShardLease).wake(meetingId),
      sweep: () => this.sweep(),
    });
  }

  private async sweep(): Promise<void> {
    const { jobs, redis } = this.context;
    await redis.set(keys.lastSweep, Date.now());
    if ((await jobs.waitingCount()) > MOST_WAITING_JOBS) return;
    const sweepShard = async (shard: number): Promise<void> => {
      const args = { nextSweepMs: SWEEP_EVERY_MS };
      const { result } = await this.scripts.onKey<Record<string, number>>('sweep', keys.shard(shard), args);
      await jobs.handOffAll(Object.entries(result));
    };
    await Promise.all([...SHARDS.map(sweepShard), this.alsoSweep()]);
  }

  private upkeep(): void {
    const tasks = [
      ...this.leases.map((lease) => lease.renew()),
      ...this.leases.map((lease) => this.releaseIdle(lease)),
      this.watchSweeps(),
      this.shareOut(),
    ];
    for (const task of tasks) task.catch((error) => logUnforeseen(this.context.log, error, 'upkeep failed'));
  }

  private releaseIdle(lease: ShardLease): Promise<void> {
    const idleBefore = Date.now() - KEEP_IDLE_MS;
    const releasing: HeldMeeting[] = [];
    const staying: HeldMeeting[] = [];
    let surplus = -MOST_IDLE_LANES / SHARDS.length;
    for (const meeting of lease.meetings.values()) {
      if (meeting.lastActiveAt < idleBefore && !meeting.busy) {
        releasing.push(meeting);
      } else {
        staying.push(meeting);
        surplus += meeting.lanes.size;
      }
    }
    if (surplus > 0) staying.sort((a, b) => b.lastActiveAt - a.lastActiveAt);
    for (let meeting = staying.pop(); meeting && surplus > 0; meeting = staying.pop()) {
      if (meeting.busy) continue;
      releasing.push(meeting);
      surplus -= meeting.lanes.size;
    }
    return lease.release(releasing);
  }

  /** Gives up the liveliest meetings that have no request in flight. Each one's next event is a job for any worker. */
  private async shareOut(): Promise<void> {
    if (this.stopping) return;
    const surplus = await this.balance.surplus(this.heldCount);
    if (surplus === 0) return;
    const leaving = [...this.held()]
      .filter((meeting) => !meeting.busy)
      .sort((a, b) => b.lastActiveAt - a.lastActiveAt)
      .slice(0, Math.min(surplus, MOST_MOVED_AT_ONCE));
    await Promise.all(this.leases.map((lease) => lease.release(leaving.filter(({ id }) => lease.meetings.has(id)))));
  }

  /** The schedule can be wiped or cut short by a crash, and a BullMQ worker can stay deaf after an outage. */
  private async watchSweeps(): Promise<void> {
    const { redis, jobs, log } = this.context;
    const lastAt = Math.max(Number(await redis.get(keys.lastSweep)), this.restartedAt);
    const overdue = Date.now() - lastAt >= SWEEP_OVERDUE_MS;
    if ((jobs.isWorking && !overdue) || this.stopping) return;
    if (overdue) log.warn('no sweep has run lately; restarting the queue worker');
    await this.work();
  }
}
