import { randomId } from '../base/ids.ts';
import { asList, type Reply, type Scripts } from '../meetings/scripts.ts';
import { keys } from '../redis/keys.ts';
import type { DeliveryContext } from './feed.ts';
import { HeldMeeting, type Lease, type Report, type Standing } from './held-meeting.ts';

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
  /** Meetings that the store may still count as ours, because giving them back failed. */
  private readonly unreleased = new Set<string>();
  private saveTimer: NodeJS.Timeout | undefined;
  private saveAt = Infinity;
  stopping = false;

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
    let meeting = this.meetings.get(meetingId);
    if (meeting?.maySend()) return meeting.wakeLanes();
    meeting ??= new HeldMeeting(meetingId, this.context, this);
    this.meetings.set(meetingId, meeting);
    await meeting.sync();
  }

  async read({ id, epoch, revision }: HeldMeeting): Promise<Reply<Standing>> {
    const { holder } = this;
    const startedAt = performance.now();
    const leaseMs = this.validUntil === 0 ? LEASE_MS : undefined;
    const reply = await this.scripts.onMeeting<Standing>('lease', id, { holder, epoch, revision, leaseMs });
    if (leaseMs && holder === this.holder) this.extend(startedAt);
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
    if (this.meetings.size + this.unreleased.size === 0) return this.startOver();
    const { holder } = this;
    const startedAt = performance.now();
    if (this.validUntil > 0) {
      const renewed = await this.context.redis.pexpire(keys.inShard(this.shard, 'holder', holder), LEASE_MS);
      if (holder !== this.holder) return;
      if (!renewed) return this.releaseAll();
      this.extend(startedAt);
    }
    for (const meetingId of this.unreleased) void this.wake(meetingId);
    this.unreleased.clear();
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
    const key = keys.inShard(this.shard, 'holder', this.holder);
    const used = this.validUntil > 0;
    const releasing = this.release([...this.meetings.values()]);
    this.startOver();
    await releasing;
    if (used) await this.context.redis.del(key);
  }

  private startOver(): void {
    this.holder = randomId(12);
    this.validUntil = 0;
  }

  private extend(startedAt: number): void {
    const hadLapsed = this.validUntil > 0 && !this.isValid();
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
      // Taking its lease failed, perhaps only on the way back.
      if (meeting.epoch === undefined) void meeting.sync();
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
    } catch {
      for (const meeting of meetings) {
        if (release) this.unreleased.add(meeting.id);
        else meeting.saveFailed();
      }
    }
  }
}
