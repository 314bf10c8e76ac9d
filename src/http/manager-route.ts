import { readJson } from './body.ts';
import { managerAccess } from './manager-access.ts';
import { type Handler, idFrom, type Request, type Response, sendJson } from './router.ts';
import type { Services } from './services.ts';

export interface ManagerCall {
  manager: string;
  /** The path's parameters. */
  id: string;
  part: string;
  request: Request;
  response: Response;
  body(): Promise<unknown>;
}

/** A route of the manager's API. What `answer` returns is sent as JSON, unless it has answered by itself. */
export function managerRoute(
  services: Services,
  answer: (call: ManagerCall) => Promise<unknown>,
  status = 200,
): Handler<'id' | 'part'> {
  return async (request, response) => {
    const { manager, confirm } = await managerAccess(services, request, response);
    const { id = '', part = '' } = request.params;
    const call = {
      manager,
      id: idFrom(id),
      part: idFrom(part),
      request,
      response,
      // A body can take seconds to arrive.
      body: () => readJson(request).finally(confirm),
    };
    const result = await services.openRequests.during({ credential: manager }, undefined, () => answer(call));
    if (request.method === 'GET' && !response.headersSent) await confirm();
    if (!response.headersSent) sendJson(response, status, result ?? {});
  };
}
