import type { IncomingHttpHeaders } from 'node:http';
import {
  classifyInboundRequest,
  isJSONRPCRequest,
  isJsonContentType,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type McpServer,
  PerRequestHTTPServerTransport,
  ProtocolErrorCode,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { type Response, sendJson } from '../../http/router.ts';
import { type Call, toAuthInfo } from '../call.ts';
import { member } from '../client.ts';
import { sseFrame } from '../event-stream.ts';
import { MODERN_REVISION } from '../server.ts';

type Era = 'modern' | 'legacy';

/** The methods that agents call over and over, each with the parameter that `Mcp-Name` repeats. */
const NAMED_BY = new Map([
  ...['tools/call', 'events/subscribe', 'events/unsubscribe', 'events/poll', 'events/stream'].map(
    (method) => [method, 'name'] as const,
  ),
  ...['tasks/get', 'tasks/update', 'tasks/cancel'].map((method) => [method, 'taskId'] as const),
]);

/** Carries many requests at once to one server. Extending the SDK's transport is what tells the server its era. */
class SharedTransport extends PerRequestHTTPServerTransport {
  private readonly pending = new Map<RequestId, { id: RequestId; response: Response }>();
  private lastId = 0;

  constructor(private readonly era: Era) {
    super({ classification: era === 'modern' ? { era, revision: MODERN_REVISION } : { era } });
  }

  /** Clients choose their ids independently, so each request gets one of ours on the way in. */
  dispatch(request: JSONRPCRequest, call: Call): void {
    this.pending.set(++this.lastId, { id: request.id, response: call.response });
    call.streamId = request.id;
    this.onmessage?.({ ...request, id: this.lastId }, { authInfo: toAuthInfo(call) });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    const ourId = member(message, 'id') as RequestId;
    const pending = this.pending.get(ourId);
    if (!pending) return;
    this.pending.delete(ourId);
    const answer = { ...message, id: pending.id };
    if (pending.response.headersSent) return void pending.response.end(sseFrame(JSON.stringify(answer)));
    const lacksCapability =
      'error' in message && message.error.code === ProtocolErrorCode.MissingRequiredClientCapability;
    sendJson(pending.response, lacksCapability && this.era === 'modern' ? 400 : 200, answer);
  }
}

/**
 * Serves well-formed requests on two long-lived servers, one for each era, with the SDK's own validation and the same
 * handlers as the full path. It refuses nothing itself: whatever is amiss is left for the full path to answer.
 */
export class DirectPath {
  private readonly transports = { modern: new SharedTransport('modern'), legacy: new SharedTransport('legacy') };

  async connect(newServer: () => McpServer): Promise<void> {
    for (const transport of Object.values(this.transports)) await newServer().connect(transport);
  }

  /** Says whether it has taken the request. */
  serve(headers: IncomingHttpHeaders, body: unknown, call: Call): boolean {
    const era = eraIfWellFormed(headers, body);
    if (era) this.transports[era].dispatch(body as JSONRPCRequest, call);
    return era !== undefined;
  }
}

const eras = new LRUCache<string, Era>({ maxSize: 1_000_000, sizeCalculation: (_, key) => key.length });

/** A client sends the same envelope again and again, so the SDK judges each only once. */
function claimedEra(body: JSONRPCRequest, protocolVersionHeader?: string, mcpMethodHeader?: string): Era | undefined {
  const envelope = JSON.stringify([protocolVersionHeader, mcpMethodHeader, body.method, body.params?._meta]);
  const known = eras.get(envelope);
  if (known) return known;
  const outcome = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader, mcpMethodHeader, body });
  if (outcome.kind !== 'modern' && (outcome.kind !== 'legacy' || outcome.reason !== 'no-claim')) return undefined;
  eras.set(envelope, outcome.kind);
  return outcome.kind;
}

function eraIfWellFormed(headers: IncomingHttpHeaders, body: unknown): Era | undefined {
  const nameParameter = NAMED_BY.get(member(body, 'method') as string);
  if (!nameParameter || !isJSONRPCRequest(body) || !isJsonContentType(headers['content-type'] ?? null))
    return undefined;
  const version = headers['mcp-protocol-version'] as string | undefined;
  const mcpMethodHeader = headers['mcp-method'] as string | undefined;
  const claimed = claimedEra(body, version, mcpMethodHeader);

  if (claimed === 'modern') {
    const name = body.params?.[nameParameter];
    const named = typeof name === 'string' && spells(headers['mcp-name'], name);
    return version === MODERN_REVISION && mcpMethodHeader && named ? 'modern' : undefined;
  }
  const acceptsBoth = headers.accept?.includes('application/json') && headers.accept.includes('text/event-stream');
  const supported = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  return claimed === 'legacy' && acceptsBoth && supported ? 'legacy' : undefined;
}

const inBase64Form = (name: string): string => `=?base64?${Buffer.from(name).toString('base64')}?=`;
const spells = (header: unknown, name: string): boolean =>
  (header === name && !name.startsWith('=?')) || header === inBase64Form(name);

/** The header that a draft-dialect client left out. The SDK refuses a request without it. */
export function supplyNameHeader(headers: IncomingHttpHeaders, body: unknown): void {
  const name = member(member(body, 'params'), 'name');
  const method = member(body, 'method');
  if (typeof name === 'string' && typeof method === 'string' && method.startsWith('events/'))
    headers['mcp-name'] ??= inBase64Form(name);
}
