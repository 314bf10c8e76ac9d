import {
  EVENTS_ACTIVE_NOTIFICATION,
  EVENTS_EVENT_NOTIFICATION,
  EVENTS_HEARTBEAT_NOTIFICATION,
  EVENTS_TERMINATED_NOTIFICATION,
} from '@modelcontextprotocol/core/ext/events';
import { type RequestId, SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/server';
import type { Release } from '../events/log/wakeups.ts';
import type { PushSink } from '../events/subscriptions/following.ts';
import { terminationError } from '../events/wire.ts';
import type { Response } from '../http/router.ts';

/** A reader that takes nothing for this long is cut off. It loses nothing: it comes back with its cursor. */
const STALLED_AFTER_MS = 30_000;

export const sseFrame = (json: string): string => `event: message\ndata: ${json}\n\n`;

/** Writes the answer to `events/stream` straight to its socket, and is ready for more only when the socket is. */
export class EventStream implements PushSink {
  readonly meta: Record<string, RequestId>;

  constructor(
    private readonly response: Response,
    private readonly release: Release,
    requestId: RequestId,
    private readonly heartbeatMs: number,
  ) {
    this.meta = { [SUBSCRIPTION_ID_META_KEY]: requestId };
  }

  active(cursor: string | null, truncated: boolean): Promise<void> {
    if (!this.response.headersSent) {
      this.response.writeHead(200, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-cache, no-transform',
        'x-accel-buffering': 'no',
      });
    }
    const params = { cursor, truncated, heartbeatMs: this.heartbeatMs };
    return this.write(this.frame(EVENTS_ACTIVE_NOTIFICATION, JSON.stringify(params)));
  }

  events(events: string[]): Promise<void> {
    return this.write(events.map((event) => this.frame(EVENTS_EVENT_NOTIFICATION, event)).join(''));
  }

  heartbeat(cursor: string | null): Promise<void> {
    return this.write(this.frame(EVENTS_HEARTBEAT_NOTIFICATION, JSON.stringify({ cursor })));
  }

  terminate(code: number, reason: string): Promise<void> {
    return this.write(
      this.frame(EVENTS_TERMINATED_NOTIFICATION, JSON.stringify({ error: terminationError(code, reason) })),
    );
  }

  private frame(method: string, paramsJson: string): string {
    return sseFrame(
      `{"jsonrpc":"2.0","method":"${method}","params":${paramsJson.slice(0, -1)},"_meta":${JSON.stringify(this.meta)}}}`,
    );
  }

  private async write(frames: string): Promise<void> {
    const { response, release } = this;
    if (response.write(frames) || release.released) return;
    const stalled = setTimeout(() => response.destroy(), STALLED_AFTER_MS);
    await new Promise<void>((resolve) => {
      response.once('drain', resolve);
      release.onRelease = resolve;
    });
    clearTimeout(stalled);
  }
}
