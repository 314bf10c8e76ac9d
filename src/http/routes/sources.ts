import type { IncomingMessage } from 'node:http';
import { verify } from '@octokit/webhooks-methods';
import { EarshotError } from '../../base/errors.ts';
import { validate } from '../../base/validate.ts';
import { speechSchema } from '../../meetings/schemas.ts';
import { messageFromGitHub } from '../../meetings/sources/github.ts';
import { quoteJson } from '../../meetings/sources/quoting.ts';
import { newSourceSchema } from '../../meetings/sources/schemas.ts';
import type { SourceMessage } from '../../meetings/sources/types.ts';
import { contentTypeOf, jsonIn, readText, withoutLastLineEnd } from '../body.ts';
import { parseJson } from '../json.ts';
import { managerRoute } from '../manager-route.ts';
import { idFrom, type Router, sendJson } from '../router.ts';
import type { Services } from '../services.ts';

const DELIVERY_ID_HEADERS = ['x-github-delivery', 'webhook-id', 'idempotency-key'];
const textSchema = speechSchema.pick({ text: true });

export function addSourceRoutes(router: Router, services: Services): void {
  const { sources, gate } = services;
  const route = managerRoute.bind(undefined, services);
  const all = '/api/meetings/:id/sources';

  router.post(
    all,
    route(async ({ manager, id, body }) => sources.create(manager, id, validate(newSourceSchema, await body())), 201),
  );
  router.get(
    all,
    route(({ manager, id }) => sources.list(manager, id)),
  );
  router.delete(
    `${all}/:part`,
    route(({ manager, id, part }) => sources.delete(manager, id, part)),
  );

  router.post<'source' | 'code'>('/hooks/:source/:code', async (request, response) => {
    gate.anyone(request);
    // A wrong address is refused before its body is read.
    const source = await sources.open(idFrom(request.params.source), idFrom(request.params.code));
    const message = await readMessage(request, source.secret);
    const deliveryId = DELIVERY_ID_HEADERS.map((name) => headerOf(request, name)).find(Boolean);
    sendJson(response, 200, message ? await source.post(message, deliveryId) : { ignored: true });
  });
}

const headerOf = ({ headers }: IncomingMessage, name: string): string | undefined =>
  headers[name]?.toString() || undefined;

const badSignature = (problem: string): EarshotError =>
  new EarshotError('unauthorized', `X-Hub-Signature-256 is ${problem}. Set the webhook's secret to the source's.`);

async function readMessage(request: IncomingMessage, secret: string): Promise<SourceMessage | undefined> {
  const event = headerOf(request, 'x-github-event');
  const signature = headerOf(request, 'x-hub-signature-256');
  if (event && !signature) throw badSignature('missing');
  const body = await readText(request);
  if (signature && !(body && (await verify(secret, body, signature)))) throw badSignature('wrong');

  const content = contentOf(request, body);
  if (typeof content === 'string') return validate(textSchema, { text: content });
  if (event) return messageFromGitHub(event, content);
  const { text, ...others } = content as { text?: unknown };
  // Tools that post to Slack often leave `text` empty, and say everything in `attachments` or `blocks`.
  const saysItInText = typeof text === 'string' && (text.trim() !== '' || Object.keys(others).length === 0);
  return saysItInText ? validate(textSchema, { text }) : { text: quoteJson(content) };
}

/** JSON, or else the text itself. Only two labels are believed, because `curl -d` and `fetch` mislabel what they send. */
function contentOf(request: IncomingMessage, body: string): object | string {
  const { type, charset } = contentTypeOf(request);
  if (type.endsWith('json')) return parseJson(request, body);
  if (type === 'text/plain' && charset === undefined) return withoutLastLineEnd(body);
  // GitHub's default content type, and the older form of a Slack webhook.
  const isForm = type === 'application/x-www-form-urlencoded' && body.startsWith('payload=');
  return isForm
    ? parseJson(request, new URLSearchParams(body).get('payload') ?? '')
    : (jsonIn(request, body) ?? withoutLastLineEnd(body));
}
