import type { IncomingMessage } from 'node:http';
import { EarshotError } from '../base/errors.ts';
import { sendError } from './errors.ts';
import type { Response } from './router.ts';
import type { Services } from './services.ts';

export interface ManagerAccess {
  manager: string;
  /** Throws if the key or session has ended since the request began. It costs nothing until something is revoked. */
  confirm(): Promise<void>;
}

/** Checks who calls. A read that is still held or streaming when its key or session ends is ended with it. */
export async function managerAccess(
  { gate, tokens, log }: Services,
  request: IncomingMessage,
  response: Response,
): Promise<ManagerAccess> {
  let checkedAt = tokens.revocationCount;
  const manager = await gate.manager(request);
  const confirm = async (): Promise<void> => {
    const { revocationCount } = tokens;
    if (revocationCount === checkedAt) return;
    if (!(await gate.isStillManager(request)))
      throw new EarshotError('unauthorized', 'This session or manager key has ended. Sign in again.');
    checkedAt = revocationCount;
  };
  const endIfRevoked = (error: unknown): void => {
    // A held request outlasts a Redis outage, and is confirmed before it is answered.
    if (error instanceof EarshotError && !response.writableEnded) sendError(response, error, log);
  };
  if (request.method === 'GET' && !response.closed) {
    const stopListening = tokens.onRevocation((user = manager) => {
      if (user === manager) confirm().catch(endIfRevoked);
    });
    response.once('close', stopListening);
  }
  return { manager, confirm };
}
