import { Queue, Worker } from 'bullmq';
import { atMost } from '../../base/time.ts';
import {
  type Connection,
  FAIL_FAST,
  newConnection,
  PATIENT,
  primariesReady,
  type RedisAddress,
} from '../../redis/connection.ts';
import { redisTrouble } from '../../redis/failures.ts';
import { keys } from '../../redis/keys.ts';

interface JobHandlers {
  wake(meetingId: string): Promise<void>;
  sweep(): Promise<void>;
}

export const SWEEP_EVERY_MS = 2000;
const QUEUE = 'deliveries';
const CONCURRENCY = 32;
const FORGET = { removeOnComplete: true, removeOnFail: true };

/** A job that is lost is only late: the sweep finds what it was for in the due set. */
const leaveToSweep = (): void => {};

/**
 * The BullMQ queue. Every job but the sweep does the same short thing, which is to wake a meeting; none sends, and
 * none is deduplicated, so no job can swallow another.
 */
export class Jobs {
  private readonly connection: Connection;
  private readonly queue: Queue<{ meeting?: string }>;
  private working: { worker: Worker; connection: Connection } | undefined;

  constructor(private readonly address: RedisAddress) {
    this.connection = newConnection(address, { ...FAIL_FAST, lazyConnect: false });
    this.queue = new Queue(QUEUE, {
      connection: this.connection,
      prefix: keys.jobsPrefix,
      defaultJobOptions: FORGET,
      // The store has checked it. A queue whose own check meets an outage stays broken for good.
      skipVersionCheck: true,
      streams: { events: { maxLen: 100 } },
    });
    this.queue.on('error', leaveToSweep);
  }

  get isWorking(): boolean {
    return this.working !== undefined;
  }

  handOff(meeting: string): void {
    this.queue.add('hand-off', { meeting }).catch(leaveToSweep);
  }

  async handOffAll(meetings: [meeting: string, afterMs: number][]): Promise<void> {
    if (meetings.length === 0) return;
    await this.queue.addBulk(
      meetings.map(([meeting, afterMs]) => ({
        name: 'hand-off',
        data: { meeting },
        opts: { delay: afterMs && afterMs + 1 },
      })),
    );
  }

  /** A lane has one delayed job at most. `Infinity` stands for none. */
  moveTimer(meeting: string, lane: string, kind: 'retry' | 'ring', fromAt: number, toAt: number): void {
    const now = Date.now();
    if (fromAt > now && fromAt !== Infinity) this.queue.remove(`${lane}-${fromAt}`).catch(leaveToSweep);
    if (toAt === Infinity) return;
    this.queue
      .add(kind, { meeting }, { jobId: `${lane}-${toAt}`, timestamp: now, delay: Math.max(0, toAt - now) + 1 })
      .catch(leaveToSweep);
  }

  waitingCount(): Promise<number> {
    return this.queue.getWaitingCount();
  }

  /** Starts a worker, in place of any before it, and makes sure that the sweep is scheduled. */
  async work(handlers: JobHandlers): Promise<void> {
    void this.stopWorking({ force: true });
    const connection = newConnection(this.address, PATIENT, this.connection);
    const worker = new Worker<{ meeting?: string }>(
      QUEUE,
      ({ data }) => (data.meeting ? handlers.wake(data.meeting) : handlers.sweep()),
      {
        connection,
        prefix: keys.jobsPrefix,
        concurrency: CONCURRENCY,
        lockDuration: 10_000,
        stalledInterval: 10_000,
        runRetryDelay: 250,
        // In seconds. It bounds how long a job waits when a frozen worker has taken the signal for it.
        drainDelay: SWEEP_EVERY_MS / 1000,
      },
    );
    // A worker that Redis refuses asks again with no pause. Its owner starts another in good time.
    worker.on('error', (error) => {
      if (redisTrouble(error) && this.working?.worker === worker) void this.stopWorking({ force: true });
    });
    this.working = { worker, connection };
    await atMost(
      1000,
      this.queue.waitUntilReady().then(() => primariesReady(this.connection)),
    );
    await this.queue.removeJobScheduler('sweep');
    await this.queue.upsertJobScheduler('sweep', { every: SWEEP_EVERY_MS }, { name: 'sweep', opts: FORGET });
    await this.queue.add('sweep', {}, { lifo: true });
  }

  async stopWorking({ force = false } = {}): Promise<void> {
    const { working } = this;
    this.working = undefined;
    if (!working) return;
    // A worker waits for Redis without end, and Redis may be away.
    await atMost(1000, working.worker.close(force));
    working.connection.disconnect();
  }

  async close(): Promise<void> {
    await this.stopWorking();
    // One round trip, so that the hand-offs just added are in before the connection goes.
    await atMost(1000, this.waitingCount());
    await atMost(1000, this.queue.close());
    this.connection.disconnect();
  }
}
