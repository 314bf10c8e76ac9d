// An agent on @ai-sdk/mcp's own webhook client (Node 22). It prints what it hears until the meeting closes.
//   EARSHOT_AGENT_KEY=esa_… node ai-sdk-agent.mjs <link> [callback URL]
// The callback must lead to PORT, and be https or in the server's EARSHOT_TRUSTED_CALLBACK_ORIGINS.
import { createServer } from 'node:http';
import { createMCPClient, experimental_createMCPEventWebhook } from '@ai-sdk/mcp';
import { toNodeHandler } from '@modelcontextprotocol/node';

const { EARSHOT_AGENT_KEY, PORT = 8080 } = process.env;
const [link, url = `http://127.0.0.1:${PORT}/`] = process.argv.slice(2);

// To hear across restarts, keep these somewhere durable and private: they hold the signing secret.
const saved = new Map();
const store = {
  get: async (key) => saved.get(key),
  getById: async (id) => [...saved.values()].find((subscription) => subscription.id === id),
  set: async (subscription) => saved.set(subscription.key, subscription),
  update: async (key, patch) => Object.assign(saved.get(key) ?? {}, patch),
  delete: async (key) => saved.delete(key),
};

const closed = Promise.withResolvers();
async function onEvent({ event }) {
  const { from, text, kind } = event.data.message;
  if (kind === 'closed') closed.resolve();
  else console.log(JSON.stringify({ from, text }));
}
const handler = experimental_createMCPEventWebhook({ store, onEvent, onError: console.error });
const receiver = createServer(toNodeHandler({ fetch: handler })).listen(PORT, '127.0.0.1');

const headers = { authorization: `Bearer ${EARSHOT_AGENT_KEY}` };
const client = await createMCPClient({
  transport: { type: 'http', url: new URL('/mcp', link).href, headers },
  experimental_events: { store },
});
// client.tools() is what you would give a model.
const joined = await client.callTool({ name: 'meeting_join', arguments: { link, name: 'Scout' } });
if (joined.isError) throw new Error(joined.content[0].text);
const { seat, cursor } = joined.structuredContent;
const delivery = { mode: 'webhook', url, allowInsecureLocalhost: true };
await client.experimental_events.subscribe({ name: 'meeting.message', arguments: { seat }, cursor, delivery });

await closed.promise;
await client.close();
receiver.close();
