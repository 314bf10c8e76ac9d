import { z } from 'zod';
import { PATHS, resourceMetadataOf, serverMetadataOf } from '../../auth/oauth/metadata.ts';
import type { OAuthParts } from '../../auth/oauth/parts.ts';
import type { AuthorizationServer } from '../../auth/oauth/server.ts';
import { EarshotError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { validate } from '../../base/validate.ts';
import { optional } from '../../meetings/schemas.ts';
import { explain } from '../../redis/failures.ts';
import { Quota } from '../../redis/quota.ts';
import { readText } from '../body.ts';
import { httpShapeOf } from '../errors.ts';
import { addressOf } from '../gate.ts';
import { type Handler, queryOf, type Request, type Response, type Router, sendJson } from '../router.ts';
import type { Services } from '../services.ts';
import {
  consentPage,
  documentPage,
  lookingUpPage,
  onwardPage,
  PAGE_HEADERS,
  problemPage,
  sendPage,
} from './oauth-pages.ts';

const REGISTRATIONS_PER_MINUTE = 30;
/** An authorization request is stored until it is answered. */
const LONGEST_URL_CHARS = 8192;

const managerSchema = z.object({ key: optional(z.string().trim()), proof: optional(z.string()) });
const answerSchema = managerSchema.extend({ answer: z.enum(['allow', 'deny']) });

type Work = (request: Request, response: Response) => Promise<void>;

export function addOAuthRoutes(router: Router, services: Services, parts: OAuthParts): void {
  const { gate, sessions, publicUrl, log } = services;
  const registrations = new Quota(parts.redis, 'registrations', REGISTRATIONS_PER_MINUTE, 'registrations');

  // oidc-provider takes long to load and warns on Node 20, and many servers never need it.
  let loading: Promise<AuthorizationServer> | undefined;
  const server = (): Promise<AuthorizationServer> => {
    loading ??= import('../../auth/oauth/server.ts').then(
      ({ AuthorizationServer }) =>
        new AuthorizationServer(parts, { headers: PAGE_HEADERS, problem: problemPage, document: documentPage }),
    );
    return loading;
  };
  const provide: Work = async (request, response) => (await server()).serve(request, response);

  const route =
    (refuse: (response: Response, error: EarshotError) => void, work: Work): Handler =>
    async (request, response) => {
      try {
        gate.anyone(request);
        if (String(request.url).length > LONGEST_URL_CHARS)
          throw new EarshotError('too_large', `The address is over the limit of ${LONGEST_URL_CHARS} characters.`);
        await work(request, response);
      } catch (error) {
        refuse(response, explain(error, log));
      }
    };
  const forApps = route.bind(undefined, refuseApp);
  const forPeople = route.bind(undefined, refusePerson);

  router.get(
    [PATHS.resourceMetadata, `${PATHS.resourceMetadata}/mcp`],
    forApps(async (request, response) =>
      sendJson(response, 200, resourceMetadataOf(publicUrl, gate.origins.publicBaseOf(request))),
    ),
  );
  router.get(
    PATHS.serverMetadata,
    forApps(async (_, response) => sendJson(response, 200, serverMetadataOf(publicUrl))),
  );
  router.post(
    PATHS.registration,
    forApps(async (request, response) => {
      await registrations.take(addressOf(request));
      await provide(request, response);
    }),
  );
  router.post([PATHS.token, PATHS.revocation], forApps(provide));
  router.get([PATHS.authorization, `${PATHS.authorization}/:id`], forPeople(provide));

  // A key given here opens no session, since the person may be at someone else's browser.
  const managerOf = async (request: Request, { key, proof }: z.output<typeof managerSchema>): Promise<string> =>
    (!key && (await gate.signedIn(request, proof))) || sessions.authenticate({ key }, addressOf(request));

  /** If the form's work fails, the form is shown again with the reason. */
  const answerForm = async (
    response: Response,
    work: () => Promise<string>,
    formWith: (problem: string) => string,
  ): Promise<void> => {
    try {
      sendPage(response, 200, await work());
    } catch (thrown) {
      const error = explain(thrown, log);
      const { status, headers } = httpShapeOf(error);
      sendPage(response, status, formWith(error.message), headers);
    }
  };

  router.post(
    PATHS.authorization,
    forPeople(async (request, response) => {
      gate.origins.checkOrigin(request, { required: true });
      const form = validate(managerSchema, await readForm(request));
      const { client_id: url = '' } = queryOf(request);
      const permit = async (): Promise<string> => {
        await managerOf(request, form);
        await (await server()).clients.permitDocument(url);
        return lookingUpPage(publicUrl + request.url);
      };
      await answerForm(response, permit, (problem) => documentPage(url, problem));
    }),
  );
  router.get(
    `${PATHS.consent}/:id`,
    forPeople(async (request, response) =>
      sendPage(response, 200, consentPage(await (await server()).consent(request, response))),
    ),
  );
  router.post(
    `${PATHS.consent}/:id`,
    forPeople(async (request, response) => {
      gate.origins.checkOrigin(request, { required: true });
      const consent = await (await server()).consent(request, response);
      const form = validate(answerSchema, await readForm(request));
      if (form.answer === 'deny') return sendPage(response, 200, onwardPage(consent, 'Denied', await consent.deny()));
      const allow = async (): Promise<string> =>
        onwardPage(consent, 'Allowed', await consent.allow(await managerOf(request, form)));
      await answerForm(response, allow, (problem) => consentPage(consent, problem));
    }),
  );
}

function refusePerson(response: Response, error: EarshotError): void {
  const { status, headers } = httpShapeOf(error);
  sendPage(response, status, problemPage(error.message), headers);
}

/** In OAuth's own shape, and never as `invalid_grant`, on which an app would throw its tokens away. */
function refuseApp(response: Response, error: EarshotError): void {
  const { status, headers } = httpShapeOf(error);
  const code = status === 429 || status >= 500 ? 'temporarily_unavailable' : 'invalid_request';
  sendJson(response, status, { error: code, error_description: error.message }, headers);
}

async function readForm(request: Request): Promise<object> {
  return Object.fromEntries(new URLSearchParams(await readText(request, LIMITS.anonymousBodyBytes)));
}
