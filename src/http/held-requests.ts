import type { Release } from '../events/log/wakeups.ts';
import type { Response } from './router.ts';

class HeldRequest implements Release {
  released = false;
  onRelease: (() => void) | undefined;

  release(): void {
    this.released = true;
    this.onRelease?.();
  }
}

/** The requests that are waiting for something, so that a hang-up or a shutdown can end them. */
export class HeldRequests {
  private readonly held = new Set<HeldRequest>();
  private stopping = false;

  hold(response: Response): Release {
    const request = new HeldRequest();
    if (this.stopping || response.closed) {
      request.release();
      return request;
    }
    this.held.add(request);
    response.once('close', () => {
      this.held.delete(request);
      request.release();
    });
    return request;
  }

  releaseAll(): void {
    this.stopping = true;
    for (const request of this.held) request.release();
  }
}
