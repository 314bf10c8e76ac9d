import { z } from 'zod';
import { validate } from '../../base/validate.ts';
import {
  assignmentListSchema,
  assignmentNumber,
  guestAssignSchema,
  managerAnswerSchema,
  managerAssignSchema,
  managerStepSchema,
  workSchema,
} from '../../meetings/assignments/schemas.ts';
import { toReport } from '../../meetings/assignments/tasks.ts';
import { guestNotesSchema, notesChangeSchema, notesVersionSchema } from '../../meetings/notes/schemas.ts';
import { taskSchema } from '../../meetings/schemas.ts';
import type { Reader } from '../../meetings/waiting/views.ts';
import { readJson, readJsonOrText } from '../body.ts';
import { guestRoute } from '../guest-route.ts';
import { managerRoute } from '../manager-route.ts';
import { queryOf, type Router } from '../router.ts';
import type { Services } from '../services.ts';

const READER: Reader = { voice: 'http' };
const numberSchema = z.object({ assignment: assignmentNumber });
const numberIn = (part: string): number => validate(numberSchema, { assignment: part }).assignment;

/** Notes and assignments, for an agent that has only the link and for the manager. */
export function addWorkRoutes(router: Router, services: Services): void {
  addSeatRoutes(router, services);
  addManagerRoutes(router, services);
}

function addSeatRoutes(router: Router, services: Services): void {
  const { notes, assignments, assignmentTasks } = services;
  const route = guestRoute.bind(undefined, services);

  router.get(
    '/seat/notes',
    route((guest) => notes.asAgent(guest, guest.seat, {}, READER)),
  );
  router.post(
    '/seat/notes',
    route(async (guest, request) => {
      // Plain text is added to the page, unless the query names the version that it replaces.
      const body = await readJsonOrText(request, queryOf(request).version ? 'text' : 'append', undefined, [
        'text',
        'append',
      ]);
      return notes.asAgent(guest, guest.seat, validate(guestNotesSchema, { ...queryOf(request), ...body }), READER);
    }),
  );
  router.post(
    '/seat/assign',
    route(async (guest, request) => {
      const body = await readJsonOrText(request, 'text', undefined, ['title']);
      return assignments.assignAsAgent(
        guest,
        guest.seat,
        validate(guestAssignSchema, { ...queryOf(request), ...body }),
        'http',
      );
    }),
  );
  router.post(
    '/seat/work',
    route(async (guest, request) => {
      const body = await readJsonOrText(request, 'text', undefined, ['action']);
      return assignments.work(guest, guest.seat, validate(workSchema, { ...queryOf(request), ...body }), READER);
    }),
  );
  router.get(
    '/seat/task',
    route(async (guest, request) =>
      toReport(await assignmentTasks.check(guest, validate(taskSchema, queryOf(request)).taskId)),
    ),
  );
  router.post(
    '/seat/task/cancel',
    route(async (guest, request) => {
      const { taskId } = validate(taskSchema, { ...queryOf(request), ...(await readJson(request)) });
      return toReport(await assignmentTasks.cancel(guest, taskId));
    }),
  );
}

function addManagerRoutes(router: Router, services: Services): void {
  const { notes, assignments } = services;
  const route = managerRoute.bind(undefined, services);
  const one = '/api/meetings/:id';

  router.get(
    `${one}/notes`,
    route(({ manager, id, request }) =>
      notes.read(manager, id, validate(notesVersionSchema, queryOf(request)).version),
    ),
  );
  router.put(
    `${one}/notes`,
    route(async ({ manager, id, body }) => notes.change(manager, id, validate(notesChangeSchema, await body()))),
  );

  router.get(
    `${one}/assignments`,
    route(({ manager, id, request }) =>
      assignments.list(manager, id, validate(assignmentListSchema, queryOf(request))),
    ),
  );
  router.post(
    `${one}/assignments`,
    route(
      async ({ manager, id, body }) =>
        assignments.assignAsManager(manager, id, validate(managerAssignSchema, await body())),
      201,
    ),
  );
  router.get(
    `${one}/assignments/:part`,
    route(({ manager, id, part }) => assignments.describe(manager, id, numberIn(part))),
  );
  for (const action of ['answer', 'release', 'cancel'] as const) {
    const schema = action === 'answer' ? managerAnswerSchema : managerStepSchema;
    router.post(
      `${one}/assignments/:part/${action}`,
      route(async ({ manager, id, part, body }) =>
        assignments.manage(manager, id, numberIn(part), action, validate(schema, await body())),
      ),
    );
  }
}
