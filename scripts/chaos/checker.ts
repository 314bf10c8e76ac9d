// Judges a history by the webhook promises alone. It shares no code with Earshot.
import type { Accepted, Arrival, History, Subscriber } from './history.ts';
import { exposes, Repeats } from './repeats.ts';

type Rule = 'lost' | 'forged' | 'cursor' | 'order' | 'repeat' | 'two-senders' | 'late' | 'leftover' | 'incident';

interface Verdict {
  violations: { rule: Rule; detail: string }[];
  /** Events that a subscriber took, each counted once. */
  deliveries: number;
  /** Of those, the ones that no fault touched, and that may not be repeated at all. */
  quietDeliveries: number;
  repeats: number;
  /** For each round, the longest that a steady subscriber waited for an event. */
  waitsMs: number[];
}

const RESUME_WITHIN_MS = 15_000;

export function check(history: History): Verdict {
  const verdict: Verdict = {
    violations: [],
    deliveries: 0,
    quietDeliveries: 0,
    repeats: 0,
    waitsMs: history.rounds.map(() => 0),
  };
  for (const subscriber of history.subscribers) new Audit(history, subscriber, verdict).run();
  for (const detail of history.leftovers) verdict.violations.push({ rule: 'leftover', detail });
  for (const detail of history.incidents) verdict.violations.push({ rule: 'incident', detail });
  return verdict;
}

class Audit {
  private readonly owed: Accepted[];
  /** Each event's first taking, and its latest. */
  private readonly taken = new Map<number, Arrival>();
  private readonly lastTaken = new Map<number, Arrival>();
  private readonly repeats: Repeats;
  private readonly refusals = new Set<number>();
  /** Refusals and every other attempt that was not acknowledged. */
  private readonly failures = new Map<number, number>();

  constructor(
    private readonly history: History,
    private readonly subscriber: Subscriber,
    private readonly verdict: Verdict,
  ) {
    this.owed = history.accepted[subscriber.meeting];
    this.repeats = new Repeats(history.blows, subscriber.arrivals);
  }

  run(): void {
    this.checkContents();
    for (const arrival of this.subscriber.arrivals) {
      this.checkOrder(arrival);
      this.checkRepeat(arrival);
    }
    this.checkAllArrivedInTime();
    this.checkSaves();
    this.checkOneSender();
    this.verdict.deliveries += this.taken.size;
  }

  private violation(rule: Rule, detail: string): void {
    this.verdict.violations.push({ rule, detail: `${this.subscriber.name}: ${detail}` });
  }

  /** Only what was accepted arrives, signed, and each event under one webhook-id of its own. */
  private checkContents(): void {
    const texts = new Map(this.owed.map(({ seq, text }) => [seq, text]));
    const ids = new Map<number, string>();
    for (const { seq, text, signed, webhookId } of this.subscriber.arrivals) {
      if (texts.get(seq) !== text || !signed) this.violation('forged', `${seq} is unsigned or was never accepted`);
      if ((ids.get(seq) ?? webhookId) !== webhookId) this.violation('repeat', `${seq} changed its webhook-id`);
      ids.set(seq, webhookId);
    }
    if (new Set(ids.values()).size < ids.size) this.violation('forged', 'two events share a webhook-id');
  }

  private checkOrder(arrival: Arrival): void {
    const { at, seq, cursor, answer } = arrival;
    for (const { seq: other, at: acceptedAt } of this.owed) {
      if (other > Math.max(seq, cursor)) break;
      if (other === seq || this.taken.has(other)) continue;
      const failedUnseen = this.subscriber.closures.some(({ from, until }) => from <= at && until >= acceptedAt);
      const usedUp = failedUnseen || (this.failures.get(other) ?? 0) >= this.history.attemptsPerEvent;
      if (other < seq && !usedUp && !this.refusals.has(other))
        this.violation('order', `${seq} overtook ${other}, which was never refused and had attempts left`);
      if (other <= cursor && !usedUp) this.violation('cursor', `the cursor sent with ${seq} passes ${other}`);
    }
    if (answer === 'refused') this.refusals.add(seq);
    if (answer !== 'taken') this.failures.set(seq, (this.failures.get(seq) ?? 0) + 1);
  }

  private checkRepeat(arrival: Arrival): void {
    const { at, seq, answer } = arrival;
    const taken = this.lastTaken.get(seq);
    if (answer === 'taken') this.lastTaken.set(seq, arrival);
    if (taken) {
      this.verdict.repeats++;
      if (!this.repeats.explain(taken, arrival))
        this.violation('repeat', `${seq}, taken at ${taken.at}, came again at ${at} with no fault to explain it`);
    } else if (answer === 'taken') {
      this.taken.set(seq, arrival);
      if (!this.history.blows.some((blow) => exposes(blow, arrival))) this.verdict.quietDeliveries++;
    }
  }

  private checkAllArrivedInTime(): void {
    const { rounds } = this.history;
    for (const { seq, at } of this.owed) {
      const takenAt = this.taken.get(seq)?.at;
      if (takenAt === undefined) this.violation('lost', `${seq}, accepted at ${at}, was never taken`);
      if (takenAt === undefined || !this.subscriber.steady) continue;
      const index = rounds.findIndex(({ healedAt }) => healedAt >= at);
      const waitMs = takenAt - Math.max(at, rounds[index]?.clockAt ?? 0);
      if (index >= 0) this.verdict.waitsMs[index] = Math.max(this.verdict.waitsMs[index], waitMs);
      if (waitMs > RESUME_WITHIN_MS) this.violation('late', `${seq}, accepted at ${at}, waited ${waitMs} ms`);
    }
  }

  /** The stored cursor moves only forwards, and passes nothing that it does not know to be undelivered. */
  private checkSaves(): void {
    let before = 0;
    for (const { at, cursor, owed } of this.subscriber.saves) {
      if (cursor < before) this.violation('cursor', `the stored cursor went from ${before} back to ${cursor} at ${at}`);
      before = cursor;
      const passed = this.owed.find(
        ({ seq }) => seq <= cursor && (this.taken.get(seq)?.at ?? Infinity) > at && !owed.includes(seq),
      );
      if (passed) this.violation('cursor', `the stored cursor passed ${passed.seq} at ${at}`);
    }
  }

  /** A worker that has lost its lease may finish the one request in hand. More behind the stored cursor is a second sender. */
  private checkOneSender(): void {
    const { arrivals, saves } = this.subscriber;
    const staleByRound = new Map<number, number>();
    for (const { at, seq } of arrivals) {
      const save = saves.findLast((seen) => seen.at < at);
      if (!save || seq > save.cursor || save.owed.includes(seq)) continue;
      const round = this.history.rounds.findLastIndex(({ struckAt }) => struckAt <= at);
      if ((staleByRound.get(round) ?? seq) !== seq)
        this.violation('two-senders', `${seq} came at ${at}, behind the stored cursor ${save.cursor}`);
      staleByRound.set(round, seq);
    }
  }
}
