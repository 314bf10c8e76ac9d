import { type Job, Queue, Worker } from 'bullmq';
import { now } from '../../base/clock.ts';
import { atMost } from '../../base/time.ts';
import { type Connection, FAIL_FAST, newConnection, PATIENT, type RedisAddress } from '../../redis/connection.ts';
import { redisTrouble } from '../../redis/failures.ts';
import { keys } from '../../redis/keys.ts';

type JobData = { stream: string } | { timer: string };

const QUEUE = 'deliveries';
const CONCURRENCY = 32;
/** In seconds. It bounds how long a job waits when a frozen consumer has taken the signal for it. */
const DRAIN_DELAY = 2;

/** A job that is lost is only late: the sweep finds what it was for in the due set. */
const leaveToSweep = (): void => {};

/** A BullMQ worker that says each time that it has asked Redis for a job and been answered. */
class Consumer extends Worker<JobData> {
  onAnswered: (() => void) | undefined;

  protected override async moveToActive(token: string, name?: string): Promise<Job<JobData>> {
    const job = await super.moveToActive(token, name);
    this.onAnswered?.();
    return job;
  }
}

/**
 * The BullMQ queue. A job does one short thing: it wakes a stream, or fires one of `Timers`. None sends, and no
 * hand-off is deduplicated, so no job can swallow another.
 */
export class Jobs {
  private readonly connection: Connection;
  private readonly queue: Queue<JobData>;
  private consuming: { consumer: Consumer; connection: Connection } | undefined;
  private answeredAt = performance.now();

  constructor(private readonly address: RedisAddress) {
    this.connection = newConnection(address, { ...FAIL_FAST, lazyConnect: false });
    this.queue = new Queue(QUEUE, {
      connection: this.connection,
      prefix: keys.jobsPrefix,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      // The store has checked it. A queue whose own check meets an outage stays broken for good.
      skipVersionCheck: true,
      streams: { events: { maxLen: 100 } },
    });
    this.queue.on('error', leaveToSweep);
  }

  get isConsuming(): boolean {
    return this.consuming !== undefined;
  }

  /** For how long this process has not asked for a job with success. An idle consumer asks every 10 s at least. */
  get silentMs(): number {
    return performance.now() - this.answeredAt;
  }

  /** Offers a stream to whichever worker is free first. */
  handOff(stream: string, afterMs = 0): void {
    this.queue.add('hand-off', { stream }, { delay: afterMs && afterMs + 1 }).catch(leaveToSweep);
  }

  /** A lane has one delayed job at most. `Infinity` stands for none. */
  moveLaneWakeup(stream: string, lane: string, fromAt: number, toAt: number): void {
    const time = now();
    if (fromAt > time && fromAt !== Infinity) this.queue.remove(`${lane}-${fromAt}`).catch(leaveToSweep);
    if (toAt === Infinity) return;
    this.queue
      .add('wake-lane', { stream }, { jobId: `${lane}-${toAt}`, delay: Math.max(0, toAt - time) + 1 })
      .catch(leaveToSweep);
  }

  /** Adding the same timer again changes nothing. */
  addTimer(timer: string, at: number): void {
    this.queue
      .add('named-timer', { timer }, { jobId: `${timer}-${at}`, delay: Math.max(0, at - now()) + 1 })
      .catch(leaveToSweep);
  }

  /** Starts a consumer, in place of any before it. */
  consume(run: (job: JobData) => Promise<void>): void {
    void this.stopConsuming({ force: true });
    const connection = newConnection(this.address, PATIENT, this.connection);
    const consumer = new Consumer(QUEUE, ({ data }) => run(data), {
      connection,
      prefix: keys.jobsPrefix,
      concurrency: CONCURRENCY,
      lockDuration: 10_000,
      // Each check is a write. All that it does here is to clear away a dead process's jobs.
      stalledInterval: 60_000,
      runRetryDelay: 250,
      drainDelay: DRAIN_DELAY,
    });
    consumer.onAnswered = () => {
      this.answeredAt = performance.now();
    };
    // A consumer that Redis refuses asks again with no pause. Its owner starts another in good time.
    consumer.on('error', (error) => {
      if (redisTrouble(error) && this.consuming?.consumer === consumer) void this.stopConsuming({ force: true });
    });
    this.consuming = { consumer, connection };
  }

  async stopConsuming({ force = false } = {}): Promise<void> {
    const { consuming } = this;
    this.consuming = undefined;
    if (!consuming) return;
    // A consumer waits for Redis without end, and Redis may be away.
    await atMost(1000, consuming.consumer.close(force));
    consuming.connection.disconnect();
  }

  async close(): Promise<void> {
    await this.stopConsuming();
    // One round trip, so that the hand-offs just added are in before the connection goes.
    await atMost(1000, this.queue.getWaitingCount());
    await atMost(1000, this.queue.close());
    this.connection.disconnect();
  }
}
