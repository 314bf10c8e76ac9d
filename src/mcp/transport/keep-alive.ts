import type { Response } from '../../http/router.ts';

/** Python's httpx gives up after 5 seconds without a byte. */
export const KEEP_ALIVE_MS = 3000;

function sendSpace(response: Response): void {
  if (!response.headersSent) {
    response.writeHead(200, {
      'content-type': 'application/json',
      'cache-control': 'no-store, no-transform',
      'x-content-type-options': 'nosniff',
      'x-accel-buffering': 'no',
    });
  }
  response.write(' ');
}

/** Keeps bytes flowing until the JSON answer is ready. JSON may begin with spaces, so no client has to know. */
export const keepAlive = (response: Response): NodeJS.Timeout => setInterval(sendSpace, KEEP_ALIVE_MS, response);
