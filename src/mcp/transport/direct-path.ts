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
import { member, waitsInSilence } from '../client.ts';
import { sseFrame } from '../event-stream.ts';
import { MODERN_REVISION } from '../server.ts';
import { acceptsBoth, spells } from './headers.ts';
import { keepAlive } from './keep-alive.ts';

type Era = 'modern' | 'legacy';

/** The methods that agents call over and over, each with the parameter that `Mcp-Name` repeats. */
const NAMED_BY = new Map([
  ...['tools/call', 'events/subscribe', 'events/unsubscribe', 'events/poll', 'events/stream'].map(
    (method) => [method, 'name'] as const,
  ),
  ...['tasks/get', 'tasks/update', 'tasks/cancel'].map((method) => [method, 'taskId'] as const),
]);

interface Pending {
  /** The id that the client gave. */
  id: RequestId;
  response: Response;
  spaces: NodeJS.Timeout | undefined;
  answered(): void;
}

/** Carries many requests at once to one server. Extending the SDK's transport is what tells the server its era. */
class SharedTransport extends PerRequestHTTPServerTransport {
  /** Not a Map, whose outgrown tables keep answered requests alive until a full garbage collection. */
  private readonly pending: Record<number, Pending> = {};
  private lastId = 0;

  constructor(private readonly era: Era) {
    super({ classification: era === 'modern' ? { era, revision: MODERN_REVISION } : { era } });
  }

  /** Clients choose their ids independently, so each request gets one of ours on the way in. */
  dispatch(request: JSONRPCRequest, call: Call): Promise<void> {
    const { response, client } = call;
    const spaces = request.method === 'tools/call' && !waitsInSilence(client) ? keepAlive(response) : undefined;
    call.streamId = request.id;
    return new Promise((answered) => {
      this.pending[++this.lastId] = { id: request.id, response, spaces, answered };
      this.onmessage?.({ ...request, id: this.lastId }, { authInfo: toAuthInfo(call) });
    });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    // A handler's own request is numbered apart from ours, so its id may be that of anybody's call.
    if ('method' in message) {
      if ('id' in message) throw new Error(`The direct path cannot send ${message.method} to a client.`);
      return;
    }
    const pending = this.pending[message.id as number];
    if (!pending) return;
    delete this.pending[message.id as number];
    clearInterval(pending.spaces);
    pending.answered();

    const { id, response, spaces } = pending;
    const answer = { ...message, id };
    if (response.headersSent) {
      const json = JSON.stringify(answer);
      return void response.end(spaces ? json : sseFrame(json));
    }
    const lacksCapability =
      'error' in message && message.error.code === ProtocolErrorCode.MissingRequiredClientCapability;
    sendJson(response, lacksCapability && this.era === 'modern' ? 400 : 200, answer);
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

  /** Resolves when the request is answered. Returns nothing if it does not take the request. */
  serve(headers: IncomingHttpHeaders, body: unknown, call: Call): Promise<void> | undefined {
    const era = eraIfWellFormed(headers, body);
    return era && this.transports[era].dispatch(body as JSONRPCRequest, call);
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
  const supported = version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  return claimed === 'legacy' && acceptsBoth(headers) && supported ? 'legacy' : undefined;
}
