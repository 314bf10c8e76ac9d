import { LIMITS } from '../../base/limits.ts';
import type { Delivery, Feed, LaneHost, Step } from '../delivery/feed.ts';
import { deliveryOf } from '../delivery/log-feed.ts';
import type { Outcome } from '../delivery/outcome.ts';
import { chooseNext, nextRetryAt, type Progress, watermarkOf } from '../delivery/progress.ts';
import { recordOutcome } from '../delivery/record.ts';
import { entryIn } from '../delivery/tail.ts';
import type { Entry } from '../log/entries.ts';
import type { EventType } from '../stream-kinds.ts';
import type { Subscription } from '../subscriptions/types.ts';
import type { PointerEntry } from './pointers.ts';
import { type Resolved, resolve } from './resolve.ts';

/** The lane, as this feed sees it. */
export interface Requests {
  dirty: boolean;
  /** Sends what `prepare` gives, if anything, while the lane goes on. */
  start(prepare: () => Promise<Delivery | undefined>, ended: () => void): Promise<void>;
}

/** How many events past the cursor it looks at for other streams to send from. */
const MOST_AHEAD = 2000;

const isFailureFree = ({ outage, retries, replaying }: Progress): boolean =>
  !outage && retries.length === 0 && replaying.length === 0;

/**
 * Sends the entries that a stream's pointers name. While nothing fails, it keeps one request in flight for each of
 * several source streams. Otherwise it sends one at a time, by the rules of every other lane.
 *
 * Those rules take events in the order of the log. So a success ahead of the cursor is only noted in `progress.ahead`,
 * and a failure waits in `failures` until the events before it are done.
 */
export class PointerFeed implements Feed {
  /** The undelivered events after the cursor, through the position `scanned`. */
  private waiting: PointerEntry[] = [];
  private scanned = 0;
  private page: Entry[] | undefined;
  /** The source streams that have a request in flight. */
  private readonly sending = new Set<string>();
  private readonly failures = new Map<number, Outcome>();
  /** What to send next, when sending one at a time. */
  private prepared: Resolved | undefined;

  constructor(
    private readonly host: LaneHost,
    private readonly type: EventType,
    private readonly lane: Requests,
  ) {}

  next(subscription: Subscription, progress: Progress, now: number): Step {
    const failureFree = isFailureFree(progress);
    const scannedEnough = this.scan(subscription, progress, failureFree ? MOST_AHEAD : 0);
    if (!scannedEnough) return this.load(this.scanned + 1);
    // Recording changes what the lane may do next, so it is asked again.
    if (this.sending.size === 0 && this.recordFailure(progress, now)) return Promise.resolve();
    if (failureFree) this.startRequests(subscription, progress, now);
    if (this.sending.size > 0) return Infinity;
    return failureFree ? (this.host.closed ? 'drained' : Infinity) : this.nextAlone(subscription, progress, now);
  }

  forget(): void {
    this.prepared = undefined;
    if (this.sending.size > 0) return;
    this.page = undefined;
    this.waiting = [];
    this.scanned = 0;
  }

  /** Fills `waiting`, with one event at least, and moves the cursor up to it. Returns false if it needs a page. */
  private scan(subscription: Subscription, progress: Progress, most: number): boolean {
    const { host, waiting } = this;
    const ahead = progress.ahead ?? [];
    while (waiting[0] && waiting[0].seq <= progress.cursor) waiting.shift();
    this.scanned = Math.max(this.scanned, progress.cursor);
    const wantsMore = (): boolean =>
      this.scanned < host.head && (waiting.length === 0 || waiting.length + ahead.length < most);
    while (wantsMore()) {
      const entry = host.tail.recentAt(this.scanned + 1) ?? entryIn(this.page, this.scanned + 1);
      if (!entry) break;
      if (this.type.matches(entry, subscription) && !ahead.includes(entry.seq)) waiting.push(entry as PointerEntry);
      this.scanned++;
    }
    progress.cursor = waiting[0] ? waiting[0].seq - 1 : this.scanned;
    const stillAhead = ahead.filter((seq) => seq > progress.cursor);
    progress.ahead = stillAhead.length > 0 ? stillAhead : undefined;
    return !wantsMore();
  }

  private async load(seq: number): Promise<void> {
    this.page = await this.host.tail.pageWith(seq);
  }

  /** Starts each source stream's oldest event, but none after one that has failed. */
  private startRequests(subscription: Subscription, progress: Progress, now: number): void {
    for (const { verdict } of this.failures.values()) if (verdict === 'down') return;
    for (const pointer of this.waiting) {
      if (this.sending.size >= LIMITS.requestsInFlight || this.failures.has(pointer.seq)) return;
      if (this.sending.has(pointer.stream)) continue;
      this.sending.add(pointer.stream);
      void this.lane.start(
        () => this.prepareAhead(pointer, subscription, progress, now),
        () => this.sending.delete(pointer.stream),
      );
    }
  }

  private async prepareAhead(
    pointer: PointerEntry,
    subscription: Subscription,
    progress: Progress,
    now: number,
  ): Promise<Delivery | undefined> {
    const [event] = await resolve(this.host.context.runner, subscription.owner, [pointer]);
    if (!event) return void this.finishAhead(pointer, progress);
    const watermark = pointer === this.waiting[0] ? pointer.seq : progress.cursor;
    const record: Delivery['record'] = (outcome, endedAt) => {
      if (outcome.verdict !== 'delivered') return void this.failures.set(pointer.seq, outcome);
      progress.lastDeliveryAt = endedAt;
      this.finishAhead(pointer, progress);
    };
    return { ...deliveryOf(this.host, this.type, subscription, event, watermark, now), record };
  }

  private finishAhead(pointer: PointerEntry, progress: Progress): void {
    this.waiting = this.waiting.filter((other) => other !== pointer);
    progress.ahead = [...(progress.ahead ?? []), pointer.seq];
    this.lane.dirty = true;
  }

  /** Requests that found the endpoint down together count as one failure. Says whether it recorded anything. */
  private recordFailure(progress: Progress, now: number): boolean {
    const seq = this.waiting[0]?.seq;
    const first = seq === undefined ? undefined : this.failures.get(seq);
    const [down] = [...this.failures.values()]
      .filter(({ verdict }) => verdict === 'down')
      .sort((a, b) => (b.retryAfterMs ?? 0) - (a.retryAfterMs ?? 0));
    const outcome = first?.verdict === 'rejected' ? first : (down ?? first);
    if (!outcome) return false;
    const isFirst = outcome.verdict === first?.verdict;
    recordOutcome(progress, isFirst ? seq : undefined, outcome, this.host.context.schedule, now);
    // The oldest event is the one that probes, and it has not used an attempt.
    if (!isFirst && progress.outage) progress.outage.failures = 0;
    if (outcome.verdict === 'rejected') this.failures.delete(seq as number);
    else this.forgetRetriable();
    this.lane.dirty = true;
    this.host.changed(true);
    return true;
  }

  /** These are tried again when their turn comes. A rejected event never is. */
  private forgetRetriable(): void {
    for (const [seq, { verdict }] of this.failures) if (verdict !== 'rejected') this.failures.delete(seq);
  }

  private nextAlone(subscription: Subscription, progress: Progress, now: number): Step {
    this.forgetRetriable();
    const seq = chooseNext(progress, this.waiting[0]?.seq, this.host.context.schedule, now);
    if (seq === undefined) return nextRetryAt(progress);
    const event = this.prepared;
    this.prepared = undefined;
    if (event?.seq !== seq) return this.prepareAlone(seq, subscription, progress);
    return deliveryOf(this.host, this.type, subscription, event, watermarkOf(progress, seq), now);
  }

  private async prepareAlone(seq: number, subscription: Subscription, progress: Progress): Promise<void> {
    const { tail, context } = this.host;
    const pointer = seq === this.waiting[0]?.seq ? this.waiting[0] : entryIn(await tail.pageWith(seq), seq);
    [this.prepared] = await resolve(context.runner, subscription.owner, pointer ? [pointer as PointerEntry] : []);
    if (this.prepared) return;

    // The subscriber may no longer read it, so it is no longer owed.
    progress.cursor = Math.max(progress.cursor, seq);
    progress.retries = progress.retries.filter((event) => event.seq !== seq);
    progress.replaying = progress.replaying.filter((replayed) => replayed !== seq);
    if (!progress.outage) progress.suspendedAt = undefined;
    if (isFailureFree(progress)) progress.failedSince = progress.lastError = undefined;
    this.lane.dirty = true;
  }
}
