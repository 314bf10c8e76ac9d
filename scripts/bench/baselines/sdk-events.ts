// (a) and (b): the SDK's EventsExtension, with subscriptions in memory. Redis only stores each message.
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { EventsExtension, type WebhookSender } from '@modelcontextprotocol/server/ext/events';
import { nodeWebhookSender } from '@modelcontextprotocol/server/ext/events/node';
import { z } from 'zod';
import { meetingOf, newRedis, post, RECEIVER, serve } from './common.ts';

const keepAliveSender: WebhookSender = ({ url, headers, body }) => post(url.slice(RECEIVER.length), headers, body);

const redis = newRedis();
const events = new EventsExtension({
  webhookSender: process.argv[2] === 'shipped' ? nodeWebhookSender() : keepAliveSender,
  webhookTtlMs: 86_400_000,
  trustedOrigins: [RECEIVER],
  getPrincipal: () => 'user',
  maxSubscriptions: 100_000,
});
const messages = events.registerEvent('meeting.message', {
  emitOnly: true,
  replay: false,
  inputSchema: z.object({ seat: z.string() }).transform(({ seat }) => ({ meeting: meetingOf(seat) })),
  payloadSchema: z.object({ meeting: z.string(), message: z.any() }),
  match: (_, event, args) => event.data.meeting === args.meeting,
});

const newServer = () => new McpServer({ name: 'baseline', version: '1' }, { extensions: [events] });

serve(toNodeHandler(createMcpHandler(newServer)), async (meeting, message) => {
  await redis.rpush(meeting, JSON.stringify(message));
  await messages.emit({ eventId: message.id, data: { meeting, message } });
});
