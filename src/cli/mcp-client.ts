import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { EarshotError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';

/** The official MCP client, with its Events extension, on one credential. */
export class McpClient {
  readonly events = new EventsClientExtension();
  readonly client = new Client(
    { name: 'earshot', version: VERSION },
    { versionNegotiation: { mode: 'auto' }, extensions: [this.events] },
  );

  async connect(url: string, key: string): Promise<this> {
    const authProvider = { token: async () => key };
    await this.client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { authProvider }));
    return this;
  }

  async tool<Result>(name: string, args: Record<string, unknown> = {}): Promise<Result> {
    const { isError, content, structuredContent } = await this.client.callTool({ name, arguments: args });
    if (!isError) return structuredContent as Result;
    const { error } = JSON.parse((content[0] as { text: string }).text);
    throw new EarshotError(error.code, error.message);
  }
}
