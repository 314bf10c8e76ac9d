import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyActions } from '../src/events/delivery/actions.ts';
import { outcomeOf, RetrySchedule } from '../src/events/delivery/outcome.ts';
import {
  chooseNext,
  failingSeqs,
  MOST_RETRIES,
  nextRetryAt,
  parseProgress,
  quietUntil,
  watermarkOf,
} from '../src/events/delivery/progress.ts';
import { recordOutcome } from '../src/events/delivery/record.ts';
import { range } from './support/until.ts';

fc.configureGlobal({ seed: 4747, numRuns: 400 });

const schedule = new RetrySchedule([1000, 5000, 30_000, 300_000]);
const ATTEMPT_MS = 20;

/** A lane's decisions on a log whose every entry is an event, beside a plain record of what the endpoint saw. */
class Model {
  progress = parseProgress('{"cursor":0}');
  now = 1;
  head = 0;
  readonly accepted: number[] = [];
  readonly skipped = new Set<number>();
  readonly rejected = new Set<number>();
  private actions = 0;

  /** Makes the next attempt, after waiting for it. Says whether there was one to make. */
  attempt(statusFor: (seq: number) => number) {
    const { progress } = this;
    const fresh = progress.cursor < this.head ? progress.cursor + 1 : undefined;
    const choose = () =>
      quietUntil(progress, this.now) > this.now ? undefined : chooseNext(progress, fresh, schedule, this.now);
    if (choose() === undefined && nextRetryAt(progress) < Infinity)
      this.now = Math.max(this.now, nextRetryAt(progress));
    const seq = choose();
    if (seq === undefined) return false;

    expect(this.accepted.includes(seq) || this.skipped.has(seq) || this.rejected.has(seq), `${seq} again`).toBe(false);
    const status = statusFor(seq);
    this.now += ATTEMPT_MS;
    recordOutcome(progress, seq, outcomeOf({ status, headers: {} }, this.now), schedule, this.now);
    if (status === 200) this.accepted.push(seq);
    if (status === 410) this.rejected.add(seq);
    return true;
  }

  act(type: 'refresh' | 'replay' | 'skip', seqs: number[] = []) {
    applyActions(this.progress, [{ number: ++this.actions, type, seqs }], this.now);
    for (const seq of seqs) type === 'skip' ? this.skipped.add(seq) : this.rejected.delete(seq);
  }

  restart() {
    this.progress = parseProgress(JSON.stringify(this.progress));
  }

  run(statusFor: (seq: number) => number, most: number) {
    for (let made = 0; made < most && this.attempt(statusFor); made++) this.check();
  }

  /** Every event is in exactly one place, and the watermark passes none that is still to be sent unasked. */
  check() {
    const { cursor, retries, deadLetters, replaying } = this.progress;
    const retrying = retries.map(({ seq }) => seq);
    const waiting = range(this.head - cursor).map((index) => cursor + index + 1);
    const places = [...this.accepted, ...this.skipped, ...retrying, ...deadLetters, ...replaying, ...waiting];
    expect(places.sort((a, b) => a - b)).toEqual(range(this.head).map((index) => index + 1));
    expect(watermarkOf(this.progress)).toBeLessThan(Math.min(...retrying, ...waiting));
    expect(retries.length).toBeLessThanOrEqual(MOST_RETRIES);
  }
}

const status = fc.constantFrom(200, 200, 400, 410, 429, 500, 502, 504);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ say: fc.integer({ min: 1, max: 6 }) }) },
  { weight: 6, arbitrary: fc.record({ answer: status, times: fc.integer({ min: 1, max: 25 }) }) },
  { weight: 2, arbitrary: fc.record({ act: fc.constantFrom('refresh', 'replay', 'skip', 'restart') }) },
);

test('under any answers and actions every event is accounted for, and a mended endpoint gets all that is owed', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps: any[]) => {
      const model = new Model();
      for (const { say = 0, answer, times, act } of steps) {
        model.head += say;
        if (answer) model.run(() => answer, times);
        if (act === 'restart') model.restart();
        if (act === 'refresh') model.act(act);
        if (act === 'replay') model.act(act, model.progress.deadLetters);
        if (act === 'skip') model.act(act, failingSeqs(model.progress).slice(0, 1));
        model.check();
      }
      model.act('replay', model.progress.deadLetters);
      model.run(() => 200, 1000);
      expect(model.accepted.length + model.skipped.size).toBe(model.head);
    }),
    { numRuns: 150 },
  );
});

test('events that always fail become dead letters, however they fail, and every other arrives in order', () => {
  const badEvents = fc.dictionary(fc.integer({ min: 1, max: 14 }).map(String), fc.constantFrom(400, 502, 503, 504), {
    maxKeys: MOST_RETRIES - 1,
  });
  fc.assert(
    fc.property(badEvents, (bad) => {
      const model = new Model();
      model.head = 15;
      model.run((seq) => bad[seq] ?? 200, 2000);
      expect(model.progress.deadLetters).toEqual(Object.keys(bad).map(Number));
      expect(model.accepted).toEqual(range(15).flatMap((index) => (bad[index + 1] ? [] : index + 1)));
    }),
  );
});

test('an outage of any length that ends between two probes ends in order, with no dead letter', () => {
  fc.assert(
    fc.property(fc.constantFrom(429, 502, 504), fc.nat(150), fc.nat(3), (down, probes, refreshEvery) => {
      const model = new Model();
      model.head = 20;
      let made = 0;
      const endpoint = (seq) => {
        if (seq === 1) made++;
        return made > probes ? 200 : down;
      };
      while (model.accepted.length < model.head) {
        model.run(endpoint, 5 * refreshEvery + 1);
        model.act('refresh');
      }
      expect(model.accepted).toEqual(range(20).map((index) => index + 1));
    }),
    { numRuns: 100 },
  );
});
