import { now } from '../../base/clock.ts';
import { randomId } from '../../base/ids.ts';
import { asList, type Reply } from '../../redis/commands.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import { keys } from '../../redis/keys.ts';
import { type LeaseResult, lease, type Report, save } from './commands.ts';
import type { DeliveryContext } from './feed.ts';
import { type Lease, LeasedStream } from './leased-stream.ts';

export const RENEW_EVERY_MS = 2000;
const LEASE_MS = 8000;
/** The holder stops this long before the store would let another take over. */
const SAFETY_MS = 1000;
const SAVE_AFTER_MS = 500;
const URGENT_SAVE_AFTER_MS = 10;
const STREAMS_PER_SAVE = 100;

/**
 * This process's leases on the streams of one shard. They all hang on one expiring key, so keeping ten thousand
 * costs what keeping one does.
 */
export class ShardLease implements Lease {
  readonly streams = new Map<string, LeasedStream>();
  private holder = randomId(12);
  /** On the monotonic clock, which goes on through a freeze. 0 until the store has the holder's key. */
  private validUntil = 0;
  private unsaved = new Set<LeasedStream>();
  private saveTimer: NodeJS.Timeout | undefined;
  private saveAt = Infinity;
  private stopping = false;

  constructor(
    private readonly shard: number,
    private readonly context: DeliveryContext,
  ) {}

  isValid(): boolean {
    return !this.stopping && performance.now() < this.validUntil;
  }

  async wake(streamId: string): Promise<void> {
    if (this.stopping) return this.context.jobs.handOff(streamId);
    const stream = this.streams.get(streamId);
    if (stream?.maySend()) stream.wakeLanes();
    else await this.sync(streamId);
  }

  async read({ id, epoch, head, headId, revision }: LeasedStream): Promise<Reply<LeaseResult>> {
    const { holder } = this;
    const startedAt = performance.now();
    const leaseMs = this.validUntil === 0 ? LEASE_MS : undefined;
    const seen = { epoch, head, headId, revision };
    const reply = await lease(this.context.runner, { stream: id, holder, seen, leaseMs });
    if (holder !== this.holder) return reply;
    if (leaseMs) this.extend(startedAt);
    if ('lapsed' in reply.result) {
      if (epoch === undefined) this.context.jobs.handOff(id);
      void this.releaseAll();
    }
    return reply;
  }

  changed(stream: LeasedStream, urgent: boolean): void {
    this.unsaved.add(stream);
    if (this.saveTimer && !urgent) return;
    const delayMs = urgent ? URGENT_SAVE_AFTER_MS : SAVE_AFTER_MS;
    if (now() + delayMs >= this.saveAt || this.stopping) return;
    clearTimeout(this.saveTimer);
    this.saveAt = now() + delayMs;
    this.saveTimer = setTimeout(() => this.saveChanges(), delayMs);
  }

  drop(stream: LeasedStream): void {
    stream.stop();
    this.unsaved.delete(stream);
    if (this.streams.get(stream.id) === stream) this.streams.delete(stream.id);
  }

  async renew(): Promise<void> {
    if (this.streams.size === 0) return this.releaseAll();
    if (this.validUntil === 0) return;
    const { holder, key } = this;
    const startedAt = performance.now();
    const overdue = await this.context.redis.getex(key, 'PX', LEASE_MS);
    if (holder !== this.holder) return;
    if (overdue === null) return this.releaseAll();
    this.extend(startedAt);
    if (!overdue || this.stopping) return;
    for (const streamId of new Set(overdue.trim().split(' '))) void this.sync(streamId);
    await this.context.redis.set(key, '', 'KEEPTTL', 'XX');
  }

  /** Saves their cursors and gives their leases back. */
  release(streams: LeasedStream[]): Promise<void> {
    return this.save(streams, true);
  }

  /** No new request starts after this; those in flight go on. */
  stopSending(): void {
    this.stopping = true;
    clearTimeout(this.saveTimer);
  }

  async releaseAll(): Promise<void> {
    const { key } = this;
    const used = this.validUntil > 0;
    const releasing = this.release([...this.streams.values()]);
    this.holder = randomId(12);
    this.validUntil = 0;
    await releasing;
    // Left alone, it expires.
    if (used) await this.context.redis.del(key).catch(() => {});
  }

  /** Its value lists the streams that the sweep has found overdue. */
  private get key(): string {
    return keys.inShard(this.shard, 'holder', this.holder);
  }

  private sync(streamId: string): Promise<void> {
    const stream = this.streams.get(streamId) ?? new LeasedStream(streamId, this.context, this);
    this.streams.set(streamId, stream);
    return stream.sync();
  }

  private extend(startedAt: number): void {
    const hadLapsed = this.validUntil > 0 && performance.now() >= this.validUntil;
    this.validUntil = Math.max(this.validUntil, startedAt + LEASE_MS - SAFETY_MS);
    if (hadLapsed) for (const stream of this.streams.values()) void stream.sync();
  }

  private saveChanges(): void {
    this.saveTimer = undefined;
    this.saveAt = Infinity;
    const streams = [...this.unsaved];
    this.unsaved = new Set();
    const time = now();
    for (const stream of streams) {
      stream.lastActiveAt = time;
      if (stream.outdated) void stream.sync();
    }
    void this.save(streams, false);
  }

  private async save(streams: LeasedStream[], release: boolean): Promise<void> {
    const batches: Promise<void>[] = [];
    for (let from = 0; from < streams.length; from += STREAMS_PER_SAVE) {
      batches.push(this.saveBatch(streams.slice(from, from + STREAMS_PER_SAVE), release));
    }
    await Promise.all(batches);
  }

  private async saveBatch(batch: LeasedStream[], release: boolean): Promise<void> {
    const raw: string[] = [];
    const streams = batch.filter(({ epoch }) => epoch !== undefined);
    const reports = streams.map((stream) => stream.report(raw));
    if (release) for (const stream of batch) this.drop(stream);
    if (streams.length === 0) return;
    try {
      const args = { shard: this.shard, holder: this.holder, reports, release };
      const { result } = await save(this.context.runner, args, raw);
      streams.forEach((stream, index) => {
        const { lost, behind, needsWorker, kept } = result[stream.id] ?? {};
        stream.saved(reports[index] as Report, asList(kept));
        if (needsWorker) this.context.jobs.handOff(stream.id);
        else if (lost) this.drop(stream);
        else if (behind) void stream.sync();
      });
    } catch (error) {
      logUnforeseen(this.context.log, error, 'saving cursors failed');
      // A lease that was not given back comes to us again through the sweep, once something is owed.
      if (!release) for (const stream of streams) stream.saveFailed();
    }
  }
}
