import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as LegacyTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();

async function seated(client, Transport, link) {
  const { key } = await room.earshot.newAgent();
  await client.connect(
    new Transport(new URL(`${room.earshot.url}/mcp`), { requestInit: { headers: { authorization: `Bearer ${key}` } } }),
  );
  onTestFinished(() => client.close());
  const tool = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  return { tool, ...(await tool('meeting_join', { link, name: 'Agent' })) };
}

const modern = (extension) =>
  new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' }, extensions: [extension] });

test.each(['webhook', 'push', 'poll'] as const)(
  "the SDK's Events client subscribes, hears and unsubscribes by %s",
  async (delivery) => {
    const meeting = await room.earshot.newMeeting();
    const hook = room.receiver.hook();
    const events = new EventsClientExtension({ webhook: { url: hook.url } });
    const { seat, cursor } = await seated(modern(events), StreamableHTTPClientTransport, meeting.link);
    const handle = events.createWebhookHandler();
    hook.respond = hook.onChallenge = async ({ raw, headers }, response) => {
      const answer = await handle(new Request(hook.url, { method: 'POST', body: raw, headers: headers as any }));
      response.writeHead(answer.status).end(await answer.text());
      return undefined;
    };

    await meeting.say('one');
    const subscription = await events.subscribe<any>({
      name: 'meeting.message',
      arguments: { seat },
      delivery,
      cursor,
    });
    await meeting.say('two');
    const heard: string[] = [];
    for await (const { data } of subscription) if (heard.push(data.message.text) === 2) break;
    await subscription.cancel();
    expect([subscription.deliveryMode, heard]).toEqual([delivery, ['one', 'two']]);
    expect((await meeting.api('GET', '/subscriptions')).subscriptions).toEqual([]);
    await room.earshot.holding('stream', 0);
  },
);

test("the SDK's Tasks client waits as a task", async () => {
  const meeting = await room.earshot.newMeeting();
  const tasks = new TasksClientExtension();
  const { seat, after } = await seated(modern(tasks), StreamableHTTPClientTransport, meeting.link);
  const { kind, task } = (await tasks.callTool({ name: 'meeting_wait', arguments: { seat, after } })) as any;
  expect(kind).toBe('task');
  await meeting.say('one');
  expect(await tasks.waitFor(task.taskId)).toMatchObject({
    status: 'completed',
    result: { structuredContent: { messages: [{ text: 'one' }] } },
  });
});

test('two clients of @modelcontextprotocol/sdk 1.x hold a conversation', async () => {
  const meeting = await room.earshot.newMeeting();
  const client = new LegacyClient({ name: 'old', version: '1' });
  const ann = await seated(client, LegacyTransport, meeting.link);
  const bo = await seated(new LegacyClient({ name: 'old', version: '1' }), LegacyTransport, meeting.link);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('meeting_wait');
  expect(client.getInstructions()).toContain('meeting_join');

  const boHears = bo.tool('meeting_wait', { seat: bo.seat, after: bo.after });
  await ann.tool('meeting_send', { seat: ann.seat, text: 'Question?' });
  expect(textsOf(await boHears)).toEqual(['Question?']);
  await bo.tool('meeting_send', { seat: bo.seat, text: 'Answer.' });
  expect(await ann.tool('meeting_wait', { seat: ann.seat, after: ann.after })).toMatchObject({
    messages: [{ from: 'Agent-2', text: 'Answer.' }],
  });
});
