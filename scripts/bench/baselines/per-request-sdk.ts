// (e) A server as the SDK's guide builds one, over Redis. Schemas and extensions are made once, and it has two tools.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { EventsExtension } from '@modelcontextprotocol/server/ext/events';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import { type Message, meetingOf, newMessage, newRedis, post, RECEIVER, serve } from './common.ts';

const redis = newRedis();
const load = async (key: string) => JSON.parse((await redis.get(key)) ?? 'null') ?? undefined;
const append = (meeting: string, message: Message) => redis.rpush(meeting, JSON.stringify(message));
const read = async (seat: string, after: number): Promise<Message[]> =>
  (await redis.lrange(meetingOf(seat), after, -1)).map((row) => JSON.parse(row));
const result = (value: Record<string, unknown>) => ({
  content: [{ type: 'text' as const, text: JSON.stringify(value) }],
  structuredContent: value,
});

const tasks = new TasksExtension({
  async create({ context }) {
    const now = new Date().toISOString();
    const task = { taskId: randomUUID(), status: 'working' as const, createdAt: now, lastUpdatedAt: now, ttlMs: null };
    await redis.set(task.taskId, JSON.stringify({ task, ...context }));
    return task;
  },
  async get(taskId) {
    const { task, seat, after } = await load(taskId);
    const messages = await read(seat, after);
    return messages.length > 0 ? { ...task, status: 'completed', result: result({ messages }) } : task;
  },
  update: async () => false,
  cancel: async (taskId) => (await redis.del(taskId)) > 0,
});

const events = new EventsExtension({
  webhookSender: ({ url, headers, body }) => post(url.slice(RECEIVER.length), headers, body),
  webhookTtlMs: 86_400_000,
  webhookStore: {
    get: load,
    put: async (record) => void (await redis.set(record.id, JSON.stringify(record))),
    delete: async (id) => (await redis.del(id)) > 0,
    async *listByName() {},
  },
  // The refreshes are what is timed, so the subscriptions' own checks stay out of the way.
  checkIntervalMs: 3_600_000,
  trustedOrigins: [RECEIVER],
  getPrincipal: () => 'user',
  maxSubscriptions: 100_000,
});
events.registerEvent('meeting.message', {
  inputSchema: z.object({ seat: z.string() }),
  payloadSchema: z.object({ message: z.any() }),
  async check(_, { seat }, cursor) {
    if (cursor === null) return { events: [], cursor: String(await redis.llen(meetingOf(seat))) };
    const messages = await read(seat, Number(cursor));
    return {
      events: messages.map((message) => ({ eventId: message.id, data: { message } })),
      cursor: String(Number(cursor) + messages.length),
    };
  },
});

const send = { inputSchema: z.object({ seat: z.string(), text: z.string() }) };
const wait = { inputSchema: z.object({ seat: z.string(), after: z.int() }) };

function newServer(): McpServer {
  const server = new McpServer({ name: 'baseline', version: '1' }, { extensions: [tasks, events] });
  server.registerTool('meeting_send', send, async ({ seat, text }) =>
    result({ seq: await append(meetingOf(seat), newMessage(text)) }),
  );
  server.registerTool('meeting_wait', wait, async ({ seat, after }, context) => {
    if (JSON.stringify(context.mcpReq.envelope).includes(tasks.id))
      return tasks.create(context, { context: { seat, after } });
    for (;;) {
      const messages = await read(seat, after);
      if (messages.length > 0) return result({ messages, after: after + messages.length });
      await sleep(1000);
    }
  });
  return server;
}

serve(toNodeHandler(createMcpHandler(newServer)), append);
