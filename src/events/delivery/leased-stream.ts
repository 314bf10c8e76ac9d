import { closesMeeting, type Hint } from '../../meetings/messages/entries.ts';
import type { Listening } from '../../redis/channels.ts';
import { logUnforeseen } from '../../redis/failures.ts';
import type { Subscription } from '../subscriptions/types.ts';
import type { DeliveryContext, LaneHost } from './feed.ts';
import { Lane } from './lane.ts';
import { parseProgress } from './progress.ts';
import { Tail } from './tail.ts';

/** The shard's lease, as its meetings see it. */
export interface Lease {
  isValid(): boolean;
  /** Takes the meeting's lease, or with an epoch checks it, and reads what changed after a revision. */
  read(meeting: HeldMeeting): Promise<{ result: Standing; rows: string[] }>;
  changed(meeting: HeldMeeting, urgent: boolean): void;
  drop(meeting: HeldMeeting): void;
}

/** Empty when the meeting is someone else's to work on, or has no lanes. */
export type Standing = (Claim & { epoch: number; closed: boolean }) | { epoch?: undefined; lapsed?: boolean };

/** What the holder has seen of the store, which `fence.lua` checks. */
export interface Claim {
  epoch: number | undefined;
  head: number;
  /** The id of the entry at `head`. */
  headId: string;
  revision: number;
}

/** What `save.lua` is told about one meeting. */
export interface Report extends Claim {
  id: string;
  /** When something is next owed: 0 for now, absent for never. */
  dueAt?: number;
  /** How many lanes' progress follows among the script's arguments. */
  saved: number;
  suspended?: Record<string, boolean>;
  retiring?: Record<string, 'done' | 'expired'>;
}

/** A meeting whose lease this process holds, and its lanes. */
export class HeldMeeting implements LaneHost, Claim {
  readonly tail: Tail;
  readonly lanes = new Map<string, Lane>();
  epoch: number | undefined;
  head = 0;
  headId = '';
  revision = 0;
  closed = false;
  lastActiveAt = Date.now();
  private readonly listening: Listening;
  /** Until subscriptions have been read again nothing is sent: one of them may just have ended. */
  outdated = true;
  private syncing = false;
  private dropped = false;

  constructor(
    readonly id: string,
    readonly context: DeliveryContext,
    private readonly lease: Lease,
  ) {
    this.tail = new Tail(context.meetingLog, id);
    this.listening = context.wakeups.listen(id, (hint) => this.hear(hint));
  }

  get busy(): boolean {
    if (this.syncing) return true;
    for (const lane of this.lanes.values()) if (lane.running) return true;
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

  /** A failure leaves the meeting outdated, and its next save tries again. */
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
      logUnforeseen(this.context.log, error, 'reading a meeting failed');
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
      const suspended = lane.progress.suspendedAt !== undefined;
      if (suspended !== lane.savedAsSuspended) report.suspended = { ...report.suspended, [laneId]: suspended };
      if (lane.retiring) {
        report.retiring ??= {};
        report.retiring[laneId] = lane.retiring;
      } else {
        dueAt = Math.min(
          dueAt,
          lane.idleUntil,
          lane.subscription.ended ? Infinity : (lane.subscription.expiresAt ?? Infinity),
        );
      }
    }
    if (dueAt !== Infinity) report.dueAt = dueAt;
    if (!this.busy) this.tail.clear();
    return report;
  }

  /** `kept` are the lanes that it wanted to retire, but that had been refreshed meanwhile. */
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

  private hear(hint: Hint | undefined): void {
    if (hint?.type === 'seat') return;
    if (hint?.type !== 'message' && hint?.type !== 'participant') return void this.sync();
    // Another entry in the head's place means that the store has lost writes.
    if (hint.seq === this.head && hint.id !== this.headId) return void this.sync();
    if (hint.seq <= this.head) return;
    this.tail.add(hint);
    // A gap means lost wake-ups, and one of them may have ended a subscription.
    if (hint.seq > this.head + 1 || this.outdated) return void this.sync();
    this.head = hint.seq;
    this.headId = hint.id;
    if (closesMeeting(hint)) this.closed = true;
    this.wakeLanes();
  }

  /** `rows` are subscriptions alternating with their progress. */
  private apply({ epoch, head, headId, revision, closed }: Standing & { epoch: number }, rows: string[]): void {
    this.epoch = epoch;
    this.revision = revision;
    if (head > this.head) {
      this.head = head;
      this.headId = headId;
    }
    this.closed ||= closed;
    for (let index = 0; index < rows.length; index += 2) {
      const subscription: Subscription = JSON.parse(rows[index] as string);
      const lane = this.lanes.get(subscription.lane);
      if (lane) lane.revise(subscription);
      else this.lanes.set(subscription.lane, new Lane(this, subscription, parseProgress(rows[index + 1] as string)));
    }
  }
}
