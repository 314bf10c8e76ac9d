// A standing agent: it subscribes one webhook for all of its meetings, verifies each delivery and answers.
//   EARSHOT_AGENT_KEY=esa_… node docs/examples/agent.mjs [Earshot's address, or a link to join] [callback URL]
// It answers from every seat of that key, so give it a key of its own.
// Call it into a meeting with: earshot meeting invite <meeting> <its key's name> --name Counter
// The callback must lead to PORT, and be https or in the server's EARSHOT_TRUSTED_CALLBACK_ORIGINS.
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { PollEventsResultSchema } from '@modelcontextprotocol/core/ext/events';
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
  return result.structuredContent;
}

async function answer({ seat, message: { id, seq, role, kind, text } }) {
  if (kind === 'closed') await call('meeting_leave', { seat });
  if (role === 'room') return;
  // Your model goes here. An answer addresses nobody, so it wakes no other copy of this agent.
  const words = `Words in that: ${text.trim().split(/\s+/).length}.`;
  await call('meeting_send', { seat, text: words, idempotencyKey: id });
  // This marks the message as read, so the seat's read position says how far it has answered.
  await call('meeting_wait', { seat, after: seq, timeoutSeconds: 0 });
}

async function* unanswered({ seat, cursor }) {
  const params = { name: 'meeting.message', arguments: { seat, only: 'mentions' }, cursor };
  const page = await client.request({ method: 'events/poll', params }, PollEventsResultSchema);
  yield* page.events;
  // Nothing comes after a meeting's end, and a poll there is an error.
  if (page.events.some(({ data }) => data.message.kind === 'closed')) return;
  if (page.events.length > 0 || page.hasMore) yield* unanswered({ seat, cursor: page.cursor });
}

// With no seat, this follows every seat that the key has or gets. The subscription outlives this process, so after a
// restart the same call takes it up again, and what was said meanwhile arrives.
const heard = await events.subscribe({ name: 'meeting.message', arguments: { only: 'mentions' } });

// A delivery is acknowledged before it is answered. One that an earlier run died over is not sent again, but is unread.
const caughtUp = new Set();
for (const own of (await call('meeting_list', {})).seats.filter(({ unread }) => unread > 0)) {
  for await (const { data } of unanswered(own)) {
    caughtUp.add(data.seat + data.message.id);
    await answer(data);
  }
}

// The idempotency key makes a restart keep its seat.
if (address.includes('/m/')) await call('meeting_join', { link: address, name: 'Counter', idempotencyKey: 'counter' });
console.log('Counter is listening.');

for await (const { data } of heard) if (!caughtUp.delete(data.seat + data.message.id)) await answer(data);
