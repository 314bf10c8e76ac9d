import { z } from 'zod';
import { validate } from '../../base/validate.ts';
import { optional, position } from '../../meetings/schemas.ts';
import { managerRoute } from '../manager-route.ts';
import type { Router } from '../router.ts';
import type { Services } from '../services.ts';

const readSchema = z.object({ after: position });
const addressSchema = z.strictObject({ url: z.string().trim() });
const deadLetterSchema = z.strictObject({ seq: optional(position) });

/** How a manager learns where they are needed. */
export function addNeedsRoutes(router: Router, services: Services): void {
  const { meetings, notifications, inspection } = services;
  const route = managerRoute.bind(undefined, services);
  const notify = '/api/notify';

  router.post(
    '/api/meetings/:id/read',
    route(async ({ manager, id, body }) => meetings.markRead(manager, id, validate(readSchema, await body()).after)),
  );

  router.put(
    notify,
    route(async ({ manager, body }) => notifications.set(manager, validate(addressSchema, await body()).url)),
  );
  router.get(
    notify,
    route(({ manager }) => notifications.describe(manager)),
  );
  router.delete(
    notify,
    route(({ manager }) => notifications.remove(manager)),
  );
  router.post(
    `${notify}/test`,
    route(({ manager }) => notifications.test(manager)),
  );
  router.get(
    `${notify}/attempts`,
    route(async ({ manager }) => inspection.attempts(...(await notifications.locate(manager)))),
  );
  for (const action of ['replay', 'skip'] as const) {
    router.post(
      `${notify}/${action}`,
      route(async ({ manager, body }) => {
        const { seq } = validate(deadLetterSchema, await body());
        return inspection[action](...(await notifications.locate(manager)), seq);
      }),
    );
  }
}
