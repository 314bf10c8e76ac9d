import { randomId } from '../../base/ids.ts';
import { asList, type Reply, type Scripts } from '../../meetings/scripts.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import { keys } from '../../redis/keys.ts';
import type { DeliveryContext } from './feed.ts';
import { HeldMeeting, type Lease, type Report, type Standing } from './leased-stream.ts';

export const RENEW_EVERY_MS = 2000;
const LEASE_MS = 8000;
/** The holder stops this long before the store would let another take over. */
const SAFETY_MS = 1000;
const SAVE_AFTER_MS = 500;
const URGENT_SAVE_AFTER_MS = 10;
const MEETINGS_PER_SAVE = 100;

type SaveResult = Record<string, { lost?: boolean; behind?: boolean; owed?: boolean; kept?: string[] }>;

/**
 * This process's leases on the meetings of one shard. They all hang on one expiring key, so keeping ten thousand
 * costs what keeping one does.
 */
export class ShardLease implements Lease {
  readonly meetings = new Map<string, HeldMeeting>();
  private holder = randomId(12);
  /** On the monotonic clock, which goes on through a freeze. 0 until the store has the holder's key. */
  private validUntil = 0;
  private unsaved = new Set<HeldMeeting>();
  private saveTimer: NodeJS.Timeout | undefined;
  private saveAt = Infinity;
  private stopping = false;

  constructor(
    private readonly shard: number,
    private readonly context: DeliveryContext,
    private readonly scripts: Scripts,
  ) {}

  isValid(): boolean {
    return !this.stopping && performance.now() < this.validUntil;
  }

  async wake(meetingId: string): Promise<void> {
    if (this.stopping) return this.context.jobs.handOff(meetingId);
    const meeting = this.meetings.get(meetingId);
    if (meeting?.maySend()) meeting.wakeLanes();
    else await this.sync(meetingId);
  }

  async read({ id, epoch, head, headId, revision }: HeldMeeting): Promise<Reply<Standing>> {
    const { holder } = this;
    const startedAt = performance.now();
    const leaseMs = this.validUntil === 0 ? LEASE_MS : undefined;
    const args = { holder, epoch, head, headId, revision, leaseMs };
    const reply = await this.scripts.onMeeting<Standing>('lease', id, args);
    if (holder !== this.holder) return reply;
    if (leaseMs) this.extend(startedAt);
    if ('lapsed' in reply.result) {
      if (epoch === undefined) this.context.jobs.handOff(id);
      void this.releaseAll();
    }
    return reply;
  }

  changed(meeting: HeldMeeting, urgent: boolean): void {
    this.unsaved.add(meeting);
    if (this.saveTimer && !urgent) return;
    const delayMs = urgent ? URGENT_SAVE_AFTER_MS : SAVE_AFTER_MS;
    if (Date.now() + delayMs >= this.saveAt || this.stopping) return;
    clearTimeout(this.saveTimer);
    this.saveAt = Date.now() + delayMs;
    this.saveTimer = setTimeout(() => this.saveChanges(), delayMs);
  }

  drop(meeting: HeldMeeting): void {
    meeting.stop();
    this.unsaved.delete(meeting);
    if (this.meetings.get(meeting.id) === meeting) this.meetings.delete(meeting.id);
  }

  async renew(): Promise<void> {
    if (this.meetings.size === 0) return this.releaseAll();
    if (this.validUntil === 0) return;
    const { holder, key } = this;
    const startedAt = performance.now();
    const overdue = await this.context.redis.getex(key, 'PX', LEASE_MS);
    if (holder !== this.holder) return;
    if (overdue === null) return this.releaseAll();
    this.extend(startedAt);
    if (!overdue || this.stopping) return;
    for (const meetingId of new Set(overdue.trim().split(' '))) void this.sync(meetingId);
    await this.context.redis.set(key, '', 'KEEPTTL', 'XX');
  }

  /** Saves their cursors and gives their leases back. */
  release(meetings: HeldMeeting[]): Promise<void> {
    return this.save(meetings, true);
  }

  /** No new request starts after this; those in flight go on. */
  stopSending(): void {
    this.stopping = true;
    clearTimeout(this.saveTimer);
  }

  async releaseAll(): Promise<void> {
    const { key } = this;
    const used = this.validUntil > 0;
    const releasing = this.release([...this.meetings.values()]);
    this.holder = randomId(12);
    this.validUntil = 0;
    await releasing;
    // Left alone, it expires.
    if (used) await this.context.redis.del(key).catch(() => {});
  }

  /** Its value lists the meetings that the sweep has found overdue. */
  private get key(): string {
    return keys.inShard(this.shard, 'holder', this.holder);
  }

  private sync(meetingId: string): Promise<void> {
    const meeting = this.meetings.get(meetingId) ?? new HeldMeeting(meetingId, this.context, this);
    this.meetings.set(meetingId, meeting);
    return meeting.sync();
  }

  private extend(startedAt: number): void {
    const hadLapsed = this.validUntil > 0 && performance.now() >= this.validUntil;
    this.validUntil = Math.max(this.validUntil, startedAt + LEASE_MS - SAFETY_MS);
    if (hadLapsed) for (const meeting of this.meetings.values()) void meeting.sync();
  }

  private saveChanges(): void {
    this.saveTimer = undefined;
    this.saveAt = Infinity;
    const meetings = [...this.unsaved];
    this.unsaved = new Set();
    const now = Date.now();
    for (const meeting of meetings) {
      meeting.lastActiveAt = now;
      if (meeting.outdated) void meeting.sync();
    }
    void this.save(meetings, false);
  }

  private async save(meetings: HeldMeeting[], release: boolean): Promise<void> {
    const batches: Promise<void>[] = [];
    for (let from = 0; from < meetings.length; from += MEETINGS_PER_SAVE) {
      batches.push(this.saveBatch(meetings.slice(from, from + MEETINGS_PER_SAVE), release));
    }
    await Promise.all(batches);
  }

  private async saveBatch(batch: HeldMeeting[], release: boolean): Promise<void> {
    const raw: string[] = [];
    const meetings = batch.filter(({ epoch }) => epoch !== undefined);
    const reports = meetings.map((meeting) => meeting.report(raw));
    if (release) for (const meeting of batch) this.drop(meeting);
    if (meetings.length === 0) return;
    try {
      const args = { holder: this.holder, reports, release };
      const { result } = await this.scripts.onKey<SaveResult>('save', keys.shard(this.shard), args, raw);
      meetings.forEach((meeting, index) => {
        const { lost, behind, owed, kept } = result[meeting.id] ?? {};
        meeting.saved(reports[index] as Report, asList(kept));
        if (owed) this.context.jobs.handOff(meeting.id);
        else if (lost) this.drop(meeting);
        else if (behind) void meeting.sync();
      });
    } catch (error) {
      logUnforeseen(this.context.log, error, 'saving cursors failed');
      // A lease that was not given back comes to us again through the sweep, once something is owed.
      if (!release) for (const meeting of meetings) meeting.saveFailed();
    }
  }
}
