// A standing agent: it subscribes one webhook for all of its meetings, verifies each delivery and answers.
//   EARSHOT_AGENT_KEY=esa_… node docs/examples/agent.mjs [Earshot's address, or a link to join] [callback URL]
// Call it into a meeting with: earshot meeting invite <meeting> <its key's name> --name Counter
// The callback must lead to PORT, and be https or in the server's EARSHOT_TRUSTED_CALLBACK_ORIGINS.
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { toNodeHandler } from '@modelcontextprotocol/node';

const { EARSHOT_AGENT_KEY, PORT = 8080 } = process.env;
const [address = 'http://127.0.0.1:4747', url = `http://127.0.0.1:${PORT}/`] = process.argv.slice(2);

// The handler echoes the challenge, checks every signature and drops repeats.
const events = new EventsClientExtension({ webhook: { url } });
createServer(toNodeHandler({ fetch: events.createWebhookHandler() })).listen(PORT, '127.0.0.1');

const options = { versionNegotiation: { mode: 'auto' }, extensions: [events] };
const client = new Client({ name: 'word-counter', version: '1.0.0' }, options);
const authProvider = { token: async () => EARSHOT_AGENT_KEY };
await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', address), { authProvider }));

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) console.error(result.content[0].text);
}

// With no seat, this follows every seat that the key has or gets. The subscription outlives this process, so after a
// restart the same call takes it up again, and what was said meanwhile arrives.
const heard = await events.subscribe({ name: 'meeting.message', arguments: { only: 'mentions' } });
// The idempotency key makes a restart keep its seat.
if (address.includes('/m/')) await call('meeting_join', { link: address, name: 'Counter', idempotencyKey: 'counter' });
console.log('Counter is listening.');

for await (const { data } of heard) {
  const { id, role, kind, text } = data.message;
  if (kind === 'closed') await call('meeting_leave', { seat: data.seat });
  if (role === 'room') continue;
  // Your model goes here. An answer addresses nobody, so it wakes no other copy of this agent.
  const answer = `Words in that: ${text.trim().split(/\s+/).length}.`;
  await call('meeting_send', { seat: data.seat, text: answer, idempotencyKey: id });
}
