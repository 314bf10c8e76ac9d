import { McpServer, type ServerCapabilities, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/server';
import { VERSION } from '../base/version.ts';
import type { Services } from '../http/services.ts';
import { callOf } from './call.ts';
import { EventsExtension } from './events.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { createTasksExtension, holdTaskPolls } from './tasks.ts';
import { createTools } from './tools/tools.ts';

export const MODERN_REVISION = '2026-07-28';

/** Builds tools, schemas and extensions once. The servers that it returns only refer to them, and hold no state. */
export function serverFactory(services: Services): () => McpServer {
  const tasks = createTasksExtension(services);
  const events = new EventsExtension(services);
  const tools = createTools(services, tasks);
  return () => {
    const mcp = new McpServer(
      { name: 'earshot', title: 'Earshot', version: VERSION },
      {
        instructions: INSTRUCTIONS,
        // The top-level `events` is the draft dialect's way to say it.
        capabilities: { tools: { listChanged: false }, events: {} } as ServerCapabilities,
        extensions: [tasks, events],
        supportedProtocolVersions: [...SUPPORTED_PROTOCOL_VERSIONS, MODERN_REVISION],
      },
    );
    mcp.server.setRequestHandler('tools/list', (_, context) => ({ tools: tools.listFor(callOf(context).client) }));
    mcp.server.setRequestHandler('tools/call', ({ params }, context) =>
      tools.call(params.name, params.arguments, context),
    );
    holdTaskPolls(mcp, services);
    return mcp;
  };
}
