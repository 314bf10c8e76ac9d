import type { IncomingMessage, RequestListener, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { LIMITS } from '../base/limits.ts';

/** A second after a late body is refused, so that the reset does not wipe out the refusal. */
const CUT_UNFINISHED_MS = (LIMITS.bodySeconds + 1) * 1000;

const cutIfUnfinished = (request: IncomingMessage): unknown => request.complete || request.socket.destroy();

/**
 * Bounds what connections cost while no request of theirs is being served. Past the limit the longest idle one is
 * closed, whatever its address, so a newcomer always gets in and callers behind one proxy share no allowance.
 */
export function serveConnections(server: Server, mostIdle: number, listener: RequestListener): void {
  const idle = new Set<Socket>();
  const pipelined = new WeakMap<Socket, number>();

  function markIdle(socket: Socket): void {
    if (socket.destroyed) return;
    idle.add(socket);
    if (idle.size <= mostIdle) return;
    const [longestIdle = socket] = idle;
    idle.delete(longestIdle);
    longestIdle.destroy();
  }

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const { socket } = request;
    idle.delete(socket);
    const deadline = setTimeout(cutIfUnfinished, CUT_UNFINISHED_MS, request).unref();
    response.on('close', () => {
      if (!pipelined.get(socket)) markIdle(socket);
      if (request.complete || socket.destroyed) clearTimeout(deadline);
    });
    listener(request, response);
  }

  /** Node never tells a response that waits its turn of a hang-up, so such a request starts only with its turn. */
  function serveInTurn(request: IncomingMessage, response: ServerResponse): void {
    const { socket } = request;
    const count = (change: number): unknown => pipelined.set(socket, (pipelined.get(socket) ?? 0) + change);
    if (pipelined.get(socket) === LIMITS.pipelinedRequests) return void socket.destroy();
    count(1);
    // Node is still handing the socket over when it says so.
    response.once('socket', () =>
      setImmediate(() => {
        count(-1);
        if (!socket.destroyed) serve(request, response);
      }),
    );
  }

  server.on('connection', (socket) => markIdle(socket.on('close', () => idle.delete(socket))));
  server.on('request', (request, response) => (response.socket ? serve : serveInTurn)(request, response));
}
