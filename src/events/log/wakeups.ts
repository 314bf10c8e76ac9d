import { now } from '../../base/clock.ts';
import type { Channels, Listener, Listening } from '../../redis/channels.ts';
import { redisTrouble } from '../../redis/failures.ts';
import { keys } from '../../redis/keys.ts';
import { parseStored } from './entries.ts';

const LOOK_AGAIN_MS = 1000;

/** Tells a held request to end: its client hung up, or the process is stopping. */
export interface Release {
  readonly released: boolean;
  /** One party waits on a request at a time. */
  onRelease: (() => void) | undefined;
}

/** One waiter's watch on a stream. It remembers a wake-up that came while the waiter was busy. */
export class Watch {
  private woken = false;
  private wake: (() => void) | undefined;

  constructor(private readonly release: Release) {}

  notify(): void {
    this.woken = true;
    this.wake?.();
  }

  /** Resolves to true on a wake-up, and to false at the deadline or on release. */
  async next(deadline: number): Promise<boolean> {
    if (!this.woken && !this.release.released && deadline > now()) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        this.release.onRelease = resolve;
        timer = setTimeout(resolve, deadline - now());
      });
      clearTimeout(timer);
    }
    const woken = this.woken && !this.release.released;
    this.woken = false;
    return woken;
  }

  /** Repeats a look that finds Redis away, so that a listener who is already held outlasts a short outage. */
  async outlastingOutage<T>(deadline: number, look: () => Promise<T>): Promise<T> {
    try {
      return await look();
    } catch (error) {
      const away = redisTrouble((error as Error).cause ?? error) === 'away';
      if (!away || this.release.released || now() >= deadline) throw error;
    }
    await this.next(Math.min(deadline, now() + LOOK_AGAIN_MS));
    return this.outlastingOutage(deadline, look);
  }
}

/** Hears the hints that commands publish on each stream's channel. */
export class Wakeups {
  constructor(private readonly channels: Channels) {}

  listen<Hint>(streamId: string, listener: Listener<Hint>): Listening {
    return this.channels.listen(keys.inStream(streamId, 'state'), parseStored<Hint>, listener);
  }

  /** Runs `work` with a watch that is already listening, so nothing can slip between its first look and its wait. */
  async watching<Hint, T>(
    streamId: string,
    matters: (hint: Hint) => boolean,
    release: Release,
    work: (watch: Watch) => Promise<T>,
  ): Promise<T> {
    const watch = new Watch(release);
    const listening = this.listen<Hint>(streamId, (hint) => {
      if (!hint || matters(hint)) watch.notify();
    });
    try {
      if (listening.subscribing) await listening.subscribing;
      return await work(watch);
    } finally {
      listening.stop();
    }
  }
}
