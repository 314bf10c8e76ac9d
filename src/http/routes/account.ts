import { z } from 'zod';
import { SESSION_MS } from '../../auth/sessions.ts';
import { FIRST_USER } from '../../auth/users.ts';
import { EarshotError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { validate } from '../../base/validate.ts';
import { line, optional } from '../../meetings/schemas.ts';
import { readJson } from '../body.ts';
import { addressOf } from '../gate.ts';
import { managerRoute } from '../manager-route.ts';
import { type Router, sendJson } from '../router.ts';
import type { Services } from '../services.ts';
import { sessionCookie, sessionOf } from '../session-cookie.ts';

const namedSchema = z.object({ name: line(LIMITS.nameChars) });
const newKeySchema = namedSchema.extend({ autoJoin: optional(z.boolean()) });
const credentialChangesSchema = z.strictObject({ autoJoin: z.boolean() });
const signInSchema = z.object({ key: optional(z.string().trim()), code: optional(z.string().trim()) });

export function assertFirstUser(manager: string): void {
  if (manager !== FIRST_USER) throw new EarshotError('forbidden', "This takes the first user's manager key.");
}

export function addAccountRoutes(router: Router, services: Services): void {
  const { credentials, users, userRemoval, sessions, gate, publicUrl } = services;
  const route = managerRoute.bind(undefined, services);

  router.post(
    '/api/keys',
    route(async ({ manager, body }) => {
      const { name, autoJoin } = validate(newKeySchema, await body());
      await services.capacity.admit();
      return credentials.createKey(manager, name, autoJoin);
    }, 201),
  );
  router.patch(
    ['/api/keys/:id', '/api/grants/:id'],
    route(async ({ manager, id, body }) =>
      credentials.setAutoJoin(manager, id, validate(credentialChangesSchema, await body()).autoJoin),
    ),
  );
  router.get(
    '/api/keys',
    route(async ({ manager }) => ({ keys: await credentials.list(manager, 'key') })),
  );
  router.get(
    '/api/grants',
    route(async ({ manager }) => ({ grants: await credentials.list(manager, 'grant') })),
  );
  router.delete(
    ['/api/keys/:id', '/api/grants/:id'],
    route(({ manager, id }) => credentials.revoke(manager, id)),
  );

  router.post(
    '/api/users',
    route(async ({ manager, body }) => {
      assertFirstUser(manager);
      await services.capacity.admit();
      return users.create(validate(namedSchema, await body()).name);
    }, 201),
  );
  router.get(
    '/api/users',
    route(async ({ manager }) => {
      assertFirstUser(manager);
      return { users: await users.list() };
    }),
  );
  router.delete(
    '/api/users/:id',
    route(async ({ manager, id }) => {
      assertFirstUser(manager);
      await userRemoval.remove(id);
    }),
  );

  const session = async (user: string): Promise<object> => ({ user: await users.get(user), publicUrl });
  router.get(
    '/api/session',
    route(({ manager }) => session(manager)),
  );
  router.post('/api/session', async (request, response) => {
    gate.anyone(request);
    const { user, token, proof } = await sessions.signIn(
      validate(signInSchema, await readJson(request, LIMITS.anonymousBodyBytes)),
      addressOf(request),
    );
    // The new cookie replaces the browser's old one, whose session nobody could end afterwards.
    await sessions.signOut(sessionOf(request));
    const headers = { 'set-cookie': sessionCookie(request, token, SESSION_MS) };
    sendJson(response, 200, { ...(await session(user)), proof }, headers);
  });
  router.delete(
    '/api/session',
    route(async ({ request, response }) => {
      await sessions.signOut(sessionOf(request));
      sendJson(response, 200, {}, { 'set-cookie': sessionCookie(request, '', 0) });
    }),
  );
}
