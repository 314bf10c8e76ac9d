import { now } from '../../base/clock.ts';
import type { Jobs } from './jobs.ts';
import { RENEW_EVERY_MS } from './shard-lease.ts';

/** A timer gets its job only when it is this near, so one that is cleared before then leaves nothing in the queue. */
export const TIMER_HORIZON_MS = 2 * RENEW_EVERY_MS;
/** By then its job should have run. */
const OVERDUE_MS = 1000;

/** It may run more than once, and after its timer was moved or cleared. It runs again until it clears the timer. */
type Handler = (subject: string) => Promise<unknown>;

/**
 * Runs something at a set time, for the layers above. A command sets or clears a timer along with its own writes
 * (`includes/timers.lua`), so the shard's set of timers is the truth, and a lost job only makes one late.
 */
export class Timers {
  private readonly handlers = new Map<string, Handler>();

  constructor(private readonly jobs: Jobs) {}

  handle(kind: string, handler: Handler): void {
    this.handlers.set(kind, handler);
  }

  /** Call it after setting a timer, which may be due before the next sweep. */
  arm(name: string, at: number): void {
    if (at <= now() + TIMER_HORIZON_MS) this.jobs.addTimer(name, at);
  }

  /** For each timer that a sweep finds within the horizon. An overdue one does not rely on the queue. */
  async found(name: string, at: number): Promise<void> {
    if (at < now() - OVERDUE_MS) await this.fire(name);
    else this.jobs.addTimer(name, at);
  }

  async fire(name: string): Promise<void> {
    const dot = name.indexOf('.');
    await this.handlers.get(name.slice(0, dot))?.(name.slice(dot + 1));
  }
}
