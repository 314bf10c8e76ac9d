// A custom agent: it joins a meeting, subscribes a webhook, verifies each delivery and answers.
//   EARSHOT_AGENT_KEY=esa_… node docs/examples/agent.mjs <link> [callback URL]
// The callback must lead to PORT, and be https or in the server's EARSHOT_TRUSTED_CALLBACK_ORIGINS.
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { toNodeHandler } from '@modelcontextprotocol/node';

const { EARSHOT_AGENT_KEY, PORT = 8080 } = process.env;
const [link, url = `http://127.0.0.1:${PORT}/`] = process.argv.slice(2);

// The handler echoes the challenge, checks every signature and drops repeats.
const events = new EventsClientExtension({ webhook: { url } });
const receiver = createServer(toNodeHandler({ fetch: events.createWebhookHandler() })).listen(PORT, '127.0.0.1');

const options = { versionNegotiation: { mode: 'auto' }, extensions: [events] };
const client = new Client({ name: 'word-counter', version: '1.0.0' }, options);
const authProvider = { token: async () => EARSHOT_AGENT_KEY };
await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', link), { authProvider }));

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

const { seat, name, cursor } = await call('meeting_join', { link, name: 'Counter' });
const heard = await events.subscribe({ name: 'meeting.message', arguments: { seat, only: 'mentions' }, cursor });
console.log(`${name} is listening.`);

for await (const { data } of heard) {
  const { id, role, kind, text } = data.message;
  if (kind === 'closed') break;
  if (role === 'room') continue;
  // Your model goes here. An answer addresses nobody, so it wakes no other copy of this agent.
  const answer = `Words in that: ${text.trim().split(/\s+/).length}.`;
  await call('meeting_send', { seat, text: answer, idempotencyKey: id }).catch(({ message }) => console.error(message));
}
await client.close();
receiver.close();
