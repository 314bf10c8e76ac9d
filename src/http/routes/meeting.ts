import { pipeline } from 'node:stream/promises';
import { create as contentDisposition } from 'content-disposition';
import { z } from 'zod';
import { errnoOf } from '../../base/errors.ts';
import { validate } from '../../base/validate.ts';
import { invitationSchema, invitingMeetingSchema } from '../../meetings/invitations/schemas.ts';
import { exportFileName } from '../../meetings/messages/export.ts';
import { searchSchema } from '../../meetings/messages/search.ts';
import {
  closeSchema,
  listSchema,
  meetingChangesSchema,
  optional,
  speechSchema,
  transcriptSchema,
} from '../../meetings/schemas.ts';
import { type ManagerCall, managerRoute } from '../manager-route.ts';
import { queryOf, type Router } from '../router.ts';
import type { Services } from '../services.ts';

const STATUS_AFTER = { pause: 'paused', resume: 'open', close: 'closed' } as const;
const exportSchema = z.object({
  format: optional(
    z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(['markdown', 'md', 'jsonl'])),
  ),
  seats: optional(z.boolean()),
  overview: optional(z.boolean()),
});

export function addMeetingRoutes(router: Router, services: Services): void {
  const { meetings, transcript, speaking, invitations, held } = services;
  const route = managerRoute.bind(undefined, services);
  const one = '/api/meetings/:id';

  router.post(
    `${one}/messages`,
    route(async ({ manager, id, body }) => speaking.asManager(manager, id, validate(speechSchema, await body()))),
  );
  router.get(
    `${one}/messages`,
    route(({ manager, id, request, response }) =>
      transcript.read(manager, id, validate(transcriptSchema, queryOf(request)), held.hold(response)),
    ),
  );
  router.get(
    `${one}/search`,
    route(({ manager, id, request, response }) =>
      transcript.search.find(manager, id, validate(searchSchema, queryOf(request)), held.hold(response)),
    ),
  );
  router.get(
    `${one}/export`,
    route((call) => sendExport(services, call)),
  );

  router.post(
    '/api/meetings',
    route(
      async ({ manager, body }) => invitations.openMeeting(manager, validate(invitingMeetingSchema, await body())),
      201,
    ),
  );
  router.get(
    '/api/meetings',
    route(({ manager, request }) => meetings.list(manager, validate(listSchema, queryOf(request)))),
  );
  router.get(
    one,
    route(({ manager, id }) => meetings.describe(manager, id)),
  );
  router.patch(
    one,
    route(async ({ manager, id, body }) => {
      await meetings.update(manager, id, validate(meetingChangesSchema, await body()));
      return meetings.describe(manager, id);
    }),
  );
  router.delete(
    one,
    route(({ manager, id }) => meetings.delete(manager, id)),
  );
  router.post(
    `${one}/link`,
    route(({ manager, id }) => meetings.replaceLink(manager, id)),
  );
  for (const [action, status] of Object.entries(STATUS_AFTER)) {
    router.post(
      `${one}/${action}`,
      route(async ({ manager, id, body }) => {
        const outcome = action === 'close' ? validate(closeSchema, await body()).outcome : undefined;
        await meetings.setStatus(manager, id, status, outcome);
        return { id, status };
      }),
    );
  }
  for (const action of ['admit', 'deny', 'remove'] as const) {
    router.post(
      `${one}/seats/:part/${action}`,
      route(({ manager, id, part }) => meetings.answerDoor(manager, id, part, action)),
    );
  }

  router.post(
    `${one}/invite`,
    route(async ({ manager, id, body }) => invitations.invite(manager, id, validate(invitationSchema, await body()))),
  );
}

async function sendExport(
  { meetings, transcript }: Services,
  { manager, id, request, response }: ManagerCall,
): Promise<void> {
  const { format: asked, ...extras } = validate(exportSchema, queryOf(request));
  const lines = asked ? asked === 'jsonl' : /ndjson|jsonl/.test(request.headers.accept ?? '');
  const format = lines ? 'jsonl' : 'markdown';
  const meeting = await meetings.describe(manager, id);
  response.writeHead(200, {
    'content-type': lines ? 'application/x-ndjson' : 'text/markdown; charset=utf-8',
    'content-disposition': contentDisposition(exportFileName(meeting, format)),
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  });
  await pipeline(transcript.export(manager, meeting, format, extras), response).catch((error) => {
    if (errnoOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}
