import { seatTokenFor } from '../../auth/tokens.ts';
import { LIMITS } from '../../base/limits.ts';
import { validate } from '../../base/validate.ts';
import {
  guestJoinSchema,
  joinSchema,
  leaveSchema,
  readSchema,
  sendSchema,
  waitSchema,
} from '../../meetings/schemas.ts';
import type { Reader } from '../../meetings/waiting/views.ts';
import { readJsonOrText } from '../body.ts';
import { guestRoute } from '../guest-route.ts';
import { queryOf, type Request, type Router, send, sendJson } from '../router.ts';
import type { Services } from '../services.ts';
import { linkInstructions } from './link-instructions.ts';

const READER: Reader = { voice: 'http' };

/** A POST takes its arguments in its query as well as in its body. A body of plain text is the first of `fields`. */
async function argumentsOf(
  { seat }: { seat: string },
  request: Request,
  ...fields: [string, ...string[]]
): Promise<object> {
  return { ...queryOf(request), ...(await readJsonOrText(request, fields[0], undefined, fields)), seat };
}

/** For an agent that has only the link. */
export function addGuestRoutes(router: Router, services: Services): void {
  const { gate, seats, speaking, waiting, held, vault } = services;
  const route = guestRoute.bind(undefined, services);

  router.post(
    '/seat/send',
    route(async (guest, request, response) => {
      const speech = validate(sendSchema, await argumentsOf(guest, request, 'text'));
      return speaking.asAgent(guest, guest.seat, speech, READER, (wait) =>
        waiting.longPoll(guest, wait, READER, held.hold(response)),
      );
    }),
  );
  router.get(
    '/seat/wait',
    route((guest, request, response) => {
      const wait = validate(waitSchema, { ...queryOf(request), seat: guest.seat });
      return waiting.longPoll(guest, wait, READER, held.hold(response));
    }),
  );
  router.get(
    '/seat/read',
    route((guest, request) =>
      seats.read(guest, validate(readSchema, { ...queryOf(request), seat: guest.seat }), READER),
    ),
  );
  router.post(
    '/seat/join',
    route(async (guest, request) => {
      const joining = validate(joinSchema, await argumentsOf(guest, request, 'link'));
      return seats.join(guest, joining, READER);
    }),
  );
  router.post(
    '/seat/leave',
    route(async (guest, request) =>
      seats.leave(guest, guest.seat, validate(leaveSchema, await argumentsOf(guest, request, 'summary', 'close'))),
    ),
  );

  router.post<'code'>('/m/:code/join', async (request, response) => {
    gate.anyone(request);
    // A wrong link is refused before its body is read.
    await seats.invitation(request.params.code);
    const body = await readJsonOrText(request, 'name', LIMITS.anonymousBodyBytes);
    const joining = validate(guestJoinSchema, { ...queryOf(request), ...body });
    const view = await seats.join(undefined, { link: request.params.code, ...joining }, READER);
    sendJson(response, 200, { ...view, token: seatTokenFor(vault, view.seat) });
  });

  router.get<'code'>('/m/:code', async (request, response, next) => {
    if (isBrowser(request)) return next();
    gate.anyone(request);
    const { code, invitation } = await seats.invitation(request.params.code);
    const base = gate.origins.baseForLinks(request);
    send(response, 200, 'text/markdown; charset=utf-8', linkInstructions(invitation, base, `${base}/m/${code}`), {
      vary: 'accept',
    });
  });

  // What the page shows for a link. Only the meeting's own manager learns its id.
  router.get<'code'>('/m/:code/invitation', async (request, response) => {
    gate.anyone(request);
    const { id, manager, invitation } = await seats.invitation(request.params.code);
    sendJson(response, 200, { ...invitation, ...((await gate.signedIn(request)) === manager && { id }) });
  });
}

/** A browser asks for HTML first. An agent's fetch tool asks for anything, or for Markdown before HTML. */
const isBrowser = ({ headers }: Request): boolean => headers.accept?.startsWith('text/html') ?? false;
