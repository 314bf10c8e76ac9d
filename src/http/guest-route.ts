import type { Agent } from '../meetings/types.ts';
import { type Handler, type Request, type Response, sendJson } from './router.ts';
import type { Services } from './services.ts';

/** A route for the holder of a seat token. What `answer` returns is sent as JSON. */
export function guestRoute(
  { gate, openRequests }: Services,
  answer: (guest: Agent & { seat: string }, request: Request, response: Response) => Promise<unknown>,
): Handler {
  return async (request, response) => {
    const guest = await gate.guest(request);
    sendJson(response, 200, await openRequests.during(guest, undefined, () => answer(guest, request, response)));
  };
}
