import { now } from '../../base/clock.ts';
import type { Listening } from '../../redis/channels.ts';
import type { Reply } from '../../redis/commands.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import { PointerLane } from '../forwarding/pointer-lane.ts';
import { type Hint, isEntry, parseStored } from '../log/entries.ts';
import { isActive } from '../subscriptions/health.ts';
import type { Subscription } from '../subscriptions/types.ts';
import type { Leased, LeaseResult, Report, Seen } from './commands.ts';
import type { DeliveryContext, LaneHost } from './feed.ts';
import { Lane } from './lane.ts';
import { parseProgress } from './progress.ts';
import { Tail } from './tail.ts';

/** The shard's lease, as its streams see it. */
export interface Lease {
  isValid(): boolean;
  /** Takes the stream's lease, or with an epoch checks it, and reads what has changed. */
  read(stream: LeasedStream): Promise<Reply<LeaseResult>>;
  changed(stream: LeasedStream, urgent: boolean): void;
  drop(stream: LeasedStream): void;
}

/** A stream whose lease this process holds, and its lanes. */
export class LeasedStream implements LaneHost, Seen {
  readonly tail: Tail;
  readonly lanes = new Map<string, Lane>();
  epoch: number | undefined;
  head = 0;
  headId = '';
  revision = 0;
  closed = false;
  lastActiveAt = now();
  /** Until its subscriptions have been read again nothing is sent: one of them may just have ended. */
  outdated = true;
  private readonly listening: Listening;
  private syncing = false;
  private dropped = false;

  constructor(
    readonly id: string,
    readonly context: DeliveryContext,
    private readonly lease: Lease,
  ) {
    this.tail = new Tail(context.logs, id);
    this.listening = context.wakeups.listen<Hint>(id, (hint) => this.onHint(hint));
  }

  get busy(): boolean {
    if (this.syncing) return true;
    for (const lane of this.lanes.values()) if (lane.busy) return true;
    return false;
  }

  maySend(): boolean {
    return !this.outdated && !this.syncing && !this.dropped && this.lease.isValid();
  }

  changed(urgent: boolean): void {
    if (!this.dropped) this.lease.changed(this, urgent);
  }

  wakeLanes(): void {
    if (!this.maySend()) return;
    for (const lane of this.lanes.values()) lane.wake();
  }

  /** Reads the stream's state from the store. A failure leaves it outdated, and its next save tries again. */
  async sync(): Promise<void> {
    this.outdated = true;
    if (this.syncing) return;
    this.syncing = true;
    try {
      if (this.listening.subscribing) await this.listening.subscribing;
      while (this.outdated && !this.dropped) {
        this.outdated = false;
        const { result, rows } = await this.lease.read(this);
        if (result.epoch === undefined) this.lease.drop(this);
        else this.apply(result, rows);
      }
    } catch (error) {
      logUnforeseen(this.context.log, error, 'reading a stream failed');
      this.outdated = true;
    }
    this.syncing = false;
    this.wakeLanes();
    this.changed(false);
  }

  /** Pushes each changed lane's id and progress onto `raw`. */
  report(raw: string[]): Report {
    const { id, epoch, head, headId, revision } = this;
    const report: Report = { id, epoch, head, headId, revision, saved: 0 };
    let dueAt = this.maySend() ? Infinity : 0;
    for (const [laneId, lane] of this.lanes) {
      if (lane.dirty) {
        lane.dirty = false;
        raw.push(laneId, lane.serialize());
        report.saved++;
      }
      const suspended = !isActive(lane.progress);
      if (suspended !== lane.savedAsSuspended) report.suspended = { ...report.suspended, [laneId]: suspended };
      if (lane.ending) {
        report.retiring ??= {};
        report.retiring[laneId] = lane.ending;
      } else {
        const { ended, expiresAt = Infinity } = lane.subscription;
        dueAt = Math.min(dueAt, lane.busy ? 0 : lane.idleUntil, ended ? Infinity : expiresAt);
      }
    }
    if (dueAt !== Infinity) report.dueAt = dueAt;
    if (!this.busy) this.tail.clear();
    return report;
  }

  saved({ suspended = {}, retiring = {} }: Report, kept: string[]): void {
    for (const [laneId, isSuspended] of Object.entries(suspended)) {
      const lane = this.lanes.get(laneId);
      if (lane) lane.savedAsSuspended = isSuspended;
    }
    for (const laneId in retiring) if (!kept.includes(laneId)) this.lanes.delete(laneId);
  }

  saveFailed(): void {
    for (const lane of this.lanes.values()) lane.dirty = true;
    this.changed(false);
  }

  stop(): void {
    this.dropped = true;
    this.listening.stop();
  }

  private onHint(hint: Hint | undefined): void {
    if (!hint || hint.type === 'revised') return void this.sync();
    if (!isEntry(hint)) return;
    // Another entry in the head's place means that the store has lost writes.
    if (hint.seq === this.head && hint.id !== this.headId) return void this.sync();
    if (hint.seq <= this.head) return;
    this.tail.add(hint);
    // A jump in `seq` means lost hints, and one of them may have ended a subscription.
    if (hint.seq > this.head + 1 || this.outdated) return void this.sync();
    this.head = hint.seq;
    this.headId = hint.id;
    this.wakeLanes();
  }

  private apply({ epoch, head, revision, closed }: Leased, [latestJson, ...lanes]: string[]): void {
    this.epoch = epoch;
    this.revision = revision;
    this.closed = closed;
    if (head > this.head) {
      // In a quiet stream the latest entry is the only one that is owed, so the lanes need no read of their own.
      const latest = latestJson ? parseStored(latestJson) : undefined;
      if (latest) this.tail.add(latest);
      this.head = head;
      this.headId = latest?.id ?? '';
    }
    for (let index = 0; index < lanes.length; index += 2) {
      const subscription: Subscription = JSON.parse(lanes[index] as string);
      const lane = this.lanes.get(subscription.lane);
      if (lane) lane.revise(subscription);
      else this.lanes.set(subscription.lane, this.newLane(subscription, lanes[index + 1] as string));
    }
  }

  private newLane(subscription: Subscription, progressJson: string): Lane {
    const Kind = this.context.streamKinds.eventTypeOf(subscription).followsPointers ? PointerLane : Lane;
    return new Kind(this, subscription, parseProgress(progressJson));
  }
}
