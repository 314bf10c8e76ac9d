import { z } from 'zod';
import { inboxIdOf } from '../../base/ids.ts';
import { validate } from '../../base/validate.ts';
import { ignoring } from '../../events/refusals.ts';
import type { SubscriptionHealth } from '../../events/subscriptions/types.ts';
import { optional, position } from '../../meetings/schemas.ts';
import { managerRoute } from '../manager-route.ts';
import type { Router } from '../router.ts';
import type { Services } from '../services.ts';

const deadLetterSchema = z.strictObject({ seq: optional(position) });

/** The health, attempts and dead letters of the webhooks of a meeting, and of a credential's inbox. */
export function addSubscriptionRoutes(router: Router, services: Services): void {
  const { inspection, credentials, meetings } = services;
  const route = managerRoute.bind(undefined, services);

  function addSteering(list: string, streamOf: (id: string) => string): void {
    router.get(
      `${list}/:part/attempts`,
      route(({ manager, id, part }) => inspection.attempts(manager, streamOf(id), part)),
    );
    for (const action of ['replay', 'skip'] as const) {
      router.post(
        `${list}/:part/${action}`,
        route(async ({ manager, id, part, body }) =>
          inspection[action](manager, streamOf(id), part, validate(deadLetterSchema, await body()).seq),
        ),
      );
    }
  }

  /** A credential has no inbox until it uses one, and another user's is not the manager's to see. */
  const listInbox = async (manager: string, credential: string): Promise<SubscriptionHealth[]> =>
    (await inspection.list(manager, inboxIdOf(credential)).catch(ignoring('no_stream')))?.subscriptions ?? [];

  router.get(
    '/api/meetings/:id/inbox-subscriptions',
    route(async ({ manager, id }) => {
      const { seats } = await meetings.describe(manager, id);
      // An inbox's health costs more with each of its seats, so one that has several here is read only once.
      const inboxes = new Map<string, Promise<SubscriptionHealth[]>>();
      const listing = seats.map(async ({ id: seat, name, status, credential }) => {
        if (status !== 'seated' || !credential) return [];
        const inbox = inboxes.get(credential) ?? listInbox(manager, credential);
        inboxes.set(credential, inbox);
        return (await inbox).map((one) => ({ ...one, seat, name }));
      });
      return { subscriptions: (await Promise.all(listing)).flat() };
    }),
  );

  const ofMeeting = '/api/meetings/:id/subscriptions';
  router.get(
    ofMeeting,
    route(({ manager, id }) => inspection.list(manager, id)),
  );
  addSteering(ofMeeting, (id) => id);

  for (const ofInbox of ['/api/keys/:id/subscriptions', '/api/grants/:id/subscriptions']) {
    router.get(
      ofInbox,
      route(async ({ manager, id }) => {
        await credentials.get(manager, id);
        return { subscriptions: await listInbox(manager, id) };
      }),
    );
    addSteering(ofInbox, inboxIdOf);
  }
}
