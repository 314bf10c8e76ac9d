import { type Handler, idFrom, type Request, type Response, readJson, sendJson } from './router.ts';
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
  { gate }: Services,
  answer: (call: ManagerCall) => Promise<unknown>,
  status = 200,
): Handler<'id' | 'part'> {
  return async (request, response) => {
    const manager = await gate.manager(request);
    const { id = '', part = '' } = request.params;
    const result = await answer({
      manager,
      id: idFrom(id),
      part: idFrom(part),
      request,
      response,
      body: () => readJson(request, response),
    });
    if (!response.headersSent) sendJson(response, status, result ?? {});
  };
}
