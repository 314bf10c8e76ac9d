import type { IncomingMessage } from 'node:http';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { classifyInboundRequest, createMcpHandler, type McpServer } from '@modelcontextprotocol/server';
import { type Call, toAuthInfo } from '../call.ts';
import { KEEP_ALIVE_MS } from './keep-alive.ts';

/** The SDK's own way to serve a request, with a new server for each. It can answer anything. */
export class FullPath {
  private readonly handler: ReturnType<typeof createMcpHandler>;
  private readonly serveNode: ReturnType<typeof toNodeHandler>;

  constructor(private readonly newServer: () => McpServer) {
    this.handler = createMcpHandler(newServer, { keepAliveMs: KEEP_ALIVE_MS });
    this.serveNode = toNodeHandler(this.handler);
  }

  serve(request: IncomingMessage, body: unknown, call: Call, { wantsJson }: { wantsJson: boolean }): Promise<void> {
    Object.assign(request, { auth: toAuthInfo(call) });
    return wantsJson && isLegacy(request, body)
      ? this.serveLegacyAsJson(request, body, call)
      : this.serveNode(request, call.response, body);
  }

  close(): Promise<void> {
    return this.handler.close();
  }

  /** The SDK's handler answers every 2025 request with a stream. */
  private async serveLegacyAsJson(request: IncomingMessage, body: unknown, { response }: Call): Promise<void> {
    const server = this.newServer();
    const transport = new NodeStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    try {
      await transport.handleRequest(request, response, body);
    } finally {
      await server.close();
    }
  }
}

function isLegacy({ method = '', headers }: IncomingMessage, body: unknown): boolean {
  const protocolVersionHeader = headers['mcp-protocol-version'] as string | undefined;
  return (
    method === 'POST' && classifyInboundRequest({ httpMethod: method, protocolVersionHeader, body }).kind === 'legacy'
  );
}
