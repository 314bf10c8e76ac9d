import { logUnforeseen } from '../../redis/failures.ts';
import type { Delivery, Feed } from '../delivery/feed.ts';
import { Lane, type LaneStep } from '../delivery/lane.ts';
import { PointerFeed, type Requests } from './pointer-feed.ts';

/** A lane whose feed starts requests beside the lane's own loop, so that several are in flight. */
export class PointerLane extends Lane implements Requests {
  inFlight = 0;

  override get busy(): boolean {
    return this.running || this.inFlight > 0;
  }

  async start(prepare: () => Promise<Delivery | undefined>, ended: () => void): Promise<void> {
    this.inFlight++;
    try {
      const delivery = await prepare();
      if (delivery && this.host.maySend() && !this.subscription.ended) await this.attempt(delivery);
    } catch (error) {
      // The stream stays due, so the sweep wakes the lane again.
      this.idleUntil = 0;
      return logUnforeseen(this.host.context.log, error, 'a lane stopped');
    } finally {
      this.inFlight--;
      ended();
    }
    this.wake();
  }

  protected override newFeed(): Feed {
    return new PointerFeed(this.host, this.type, this);
  }

  /** The lane ends only after its last request has. Each one wakes it as it ends. */
  protected override next(time: number): LaneStep {
    const { ended, expiresAt = Infinity } = this.subscription;
    return this.inFlight > 0 && (ended || expiresAt <= time) ? Infinity : super.next(time);
  }
}
