import type { IncomingMessage } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, type McpServer } from '@modelcontextprotocol/server';
import { type Call, toAuthInfo } from '../call.ts';

/** The SDK's own way to serve a request, with a new server for each. It can answer anything. */
export class FullPath {
  private readonly handler: ReturnType<typeof createMcpHandler>;
  private readonly serveNode: ReturnType<typeof toNodeHandler>;

  constructor(newServer: () => McpServer) {
    this.handler = createMcpHandler(newServer);
    this.serveNode = toNodeHandler(this.handler);
  }

  serve(request: IncomingMessage, body: unknown, call: Call): Promise<void> {
    return this.serveNode(Object.assign(request, { auth: toAuthInfo(call) }), call.response, body);
  }

  close(): Promise<void> {
    return this.handler.close();
  }
}
