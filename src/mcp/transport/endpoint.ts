import type { IncomingMessage } from 'node:http';
import { ProtocolErrorCode } from '@modelcontextprotocol/server';
import { EarshotError } from '../../base/errors.ts';
import { readJson } from '../../http/body.ts';
import { httpShapeOf } from '../../http/errors.ts';
import { type Response, sendJson } from '../../http/router.ts';
import type { Services } from '../../http/services.ts';
import { explain } from '../../redis/failures.ts';
import type { Call } from '../call.ts';
import { clientCensus, describeClient, member } from '../client.ts';
import { dialectOf } from '../dialects.ts';
import { serverFactory } from '../server.ts';
import { undeclaredListenError } from '../tasks.ts';
import { DirectPath } from './direct-path.ts';
import { FullPath } from './full-path.ts';
import { supplyAcceptHeader, supplyNameHeader } from './headers.ts';
import { dropUnusedParams, unquoteArguments } from './params.ts';

/** A 2025 client may batch, and the rate limit counts a batch as one request. */
const LARGEST_BATCH = 20;
const TRANSPORT_ERROR = -32000;

interface McpEndpoint {
  serve(request: IncomingMessage, response: Response): Promise<void>;
  close(): Promise<void>;
}

export async function createMcpEndpoint(services: Services): Promise<McpEndpoint> {
  const { gate, openRequests, metrics, log } = services;
  const newServer = serverFactory(services);
  const full = new FullPath(newServer);
  const direct = new DirectPath();
  await direct.connect(newServer);
  const count = clientCensus(metrics, log);

  async function serve(request: IncomingMessage, response: Response): Promise<void> {
    const { headers } = request;
    const agent = await gate.agent(request);
    const body = request.method === 'POST' ? await readJson(request) : undefined;
    if (Array.isArray(body) && body.length > LARGEST_BATCH) {
      throw new EarshotError('too_large', `A batch has a limit of ${LARGEST_BATCH} messages.`);
    }
    for (const message of Array.isArray(body) ? body : [body]) dropUnusedParams(message);
    unquoteArguments(request, body);
    const wantsJson = supplyAcceptHeader(headers);
    const client = describeClient(body, headers['user-agent']);
    const dialect = dialectOf(client, 'mcp-name' in headers);
    if (!dialect.needsNameHeader) supplyNameHeader(headers, body);
    count(client);
    const error = undeclaredListenError(body, client);
    if (error) return sendJson(response, 400, { jsonrpc: '2.0', id: member(body, 'id'), error });
    const call: Call = { agent, client, dialect, response };
    return openRequests.during(
      agent,
      body,
      () => direct.serve(headers, body, call) ?? full.serve(request, body, call, { wantsJson }),
    );
  }

  function refuse(response: Response, thrown: unknown): void {
    const error = explain(thrown, log);
    if (response.headersSent) return void response.destroy();
    const { status, headers } = httpShapeOf(error);
    const code = error.code === 'invalid_argument' ? ProtocolErrorCode.ParseError : TRANSPORT_ERROR;
    sendJson(
      response,
      status,
      { jsonrpc: '2.0', id: null, error: { code, message: error.message, data: { code: error.code } } },
      headers,
    );
  }

  return {
    serve: (request, response) => serve(request, response).catch((error) => refuse(response, error)),
    close: () => full.close(),
  };
}
