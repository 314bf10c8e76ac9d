import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { EarshotError, errnoOf, messageOf, SetupError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import { atMost } from '../base/time.ts';
import { serveConnections } from './connections.ts';
import { sendError } from './errors.ts';
import type { Router } from './router.ts';

/** Longer than proxies and clients keep an idle connection, so that it is never closed under their next request. */
const KEEP_ALIVE_MS = 95_000;
const CONNECTION_BACKLOG = 4096;
const ANSWER_WITHIN_MS = 6000;

/** The listening socket. It binds before anything else starts, so a taken port costs nothing. */
export class HttpServer {
  private listener: RequestListener;
  private readonly server: Server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });

  constructor(private readonly log: Log) {
    this.listener = this.unavailable('Earshot is starting. Try again shortly.');
    serveConnections(this.server, LIMITS.idleConnections, (request, response) => this.listener(request, response));
  }

  async listen(host: string, port: number): Promise<number> {
    try {
      await once(this.server.listen({ host, port, backlog: CONNECTION_BACKLOG }), 'listening');
    } catch (error) {
      throw new SetupError(
        errnoOf(error) === 'EADDRINUSE'
          ? `Port ${port} on ${host} is taken: stop what is using it, or set EARSHOT_PORT to another.`
          : `Cannot listen on EARSHOT_HOST ${host} and EARSHOT_PORT ${port}: ${messageOf(error)}`,
      );
    }
    return (this.server.address() as AddressInfo).port;
  }

  serve(router: Router): void {
    this.listener = (request, response) =>
      router(request, response, (error) => {
        sendError(
          response,
          error ?? new EarshotError('not_found', `There is no ${request.method} at this path.`),
          this.log,
        );
      });
  }

  /** Takes no more requests, and gives those in hand time to be answered. */
  async close(): Promise<void> {
    this.listener = this.unavailable('Earshot is stopping. Try again shortly.');
    const closed = new Promise((resolve) => this.server.close(resolve));
    const reaper = setInterval(() => this.server.closeIdleConnections(), 20);
    await atMost(ANSWER_WITHIN_MS, closed);
    clearInterval(reaper);
    this.server.closeAllConnections();
  }

  private unavailable(message: string): RequestListener {
    return (_, response) =>
      sendError(response.setHeader('connection', 'close'), new EarshotError('unavailable', message), this.log);
  }
}
