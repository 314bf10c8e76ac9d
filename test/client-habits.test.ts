import { McpServer } from '@modelcontextprotocol/server';
import { request } from 'undici';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { validate } from '../src/base/validate.ts';
import { DirectPath } from '../src/mcp/transport/direct-path.ts';
import { TASKS, textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();
const LEGACY = { revision: '2025-06-18' };

describe('arguments that a model has stringified or left null', () => {
  const schema = z.strictObject({
    flag: z.boolean().optional(),
    count: z.int().default(3),
    limit: z.number().nullable().optional(),
    mode: z.enum(['a', 'b']).optional(),
    text: z.string().optional(),
    items: z.array(z.object({ done: z.boolean(), note: z.string().optional() })).optional(),
  });

  test.each([
    [
      { flag: ' True ', count: '7', limit: '-1.5' },
      { flag: true, count: 7, limit: -1.5 },
    ],
    [
      { flag: null, count: null, limit: null, mode: null, text: null, items: null },
      { count: 3, limit: null },
    ],
    [
      { flag: 'null', count: '', limit: 'null', mode: 'null', items: 'null' },
      { count: 3, limit: null },
    ],
    [{ items: '[{"done": "false", "note": null}]' }, { count: 3, items: [{ done: false }] }],
    [{ items: ['{"done": true}'] }, { count: 3, items: [{ done: true }] }],
    ...['true', '7', 'null', '', '["a"]'].map((text) => [{ text }, { count: 3, text }]),
  ])('%j means %j to any schema', (given, meant) => {
    expect(validate(schema, given)).toStrictEqual(meant);
  });

  test.each([
    { flag: 'no' },
    { flag: '0' },
    { count: '7 or 8' },
    { count: '1e999' },
    { items: '[oops' },
    { misspelt: true },
  ])('%j is refused, and never guessed at', (given) => {
    expect(() => validate(schema, given)).toThrow(Object.keys(given)[0]);
  });

  test('work on the tools, whose schemas still show plain types', async () => {
    const agent = await room.earshot.newAgent();
    const { link } = await agent.tool('meeting_create', { title: 'Plan', private: 'true', agenda: null });
    expect((await (await room.earshot.newAgent()).join(link, 'Ann')).joined.status).toBe('knocking');

    const meeting = await room.earshot.newMeeting({ private: 'false' });
    const [ann, bob] = [await meeting.seat('Ann'), await meeting.seat('Bob')];
    await ann.send('hello', { to: '["Bob", "manager"]' });
    const call = (name: string, given: unknown) => bob.agent.rpc('tools/call', { name, arguments: given });
    const { structuredContent } = await call('meeting_read', JSON.stringify({ seat: bob.id, after: '0' }));
    expect(structuredContent.messages).toMatchObject([{ to: ['Bob', 'manager'] }]);
    expect((await call('meeting_list', null)).structuredContent.seats).toHaveLength(1);

    const { tools } = await agent.rpc('tools/list');
    expect(tools.find(({ name }) => name === 'meeting_create').inputSchema.properties.private.type).toBe('boolean');
  });
});

describe('a 2025 request', () => {
  test.each(['*/*', 'application/json', 'Application/*;q=0.9', undefined])(
    'with Accept %s gets JSON',
    async (accept) => {
      const agent = await room.earshot.newAgent(LEGACY);
      const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'curl', version: '1' } };
      for (const [method, params] of [
        ['initialize', hello],
        ['tools/list'],
        ['tools/call', { name: 'meeting_list' }],
      ]) {
        expect(await agent.post(method as string, params, { accept })).toMatchObject({
          status: 200,
          headers: { 'content-type': expect.stringContaining('application/json') },
          body: { result: {} },
        });
      }
      expect((await agent.post('tools/list', {}, { accept: 'text/html' })).status).toBe(406);
    },
  );

  test('that declares Tasks gets a long poll, since it could not fetch a task', async () => {
    const seat = await (await room.earshot.newMeeting()).seat('Ann', LEGACY);
    const result = await seat.agent.rpc('tools/call', {
      name: 'meeting_wait',
      arguments: { seat: seat.id, after: 1, timeoutSeconds: 0 },
      _meta: { 'io.modelcontextprotocol/clientCapabilities': { extensions: { [TASKS]: {} } } },
    });
    expect(result.structuredContent).toMatchObject({ messages: [], after: 1 });
  });
});

test('a client that gives up after 5 silent seconds hears through a quiet wait', async () => {
  const meeting = await room.earshot.newMeeting();
  const seat = await meeting.seat('Ann', { ...LEGACY, userAgent: 'python-httpx/0.28.1' });
  const { headers, body } = seat.agent.shape('tools/call', {
    name: 'meeting_wait',
    arguments: { seat: seat.id, after: 1 },
  });
  const options = { method: 'POST', headers, body: JSON.stringify(body), headersTimeout: 5000, bodyTimeout: 5000 };
  let text = '';
  for await (const chunk of (await request(`${room.earshot.url}/mcp`, options)).body) {
    text += chunk;
    if (text === '  ') await meeting.say('at last');
  }
  expect(textsOf(JSON.parse(text).result.structuredContent)).toEqual(['at last']);
});

test("a handler's own request to its client never becomes the answer to another call", async () => {
  const release = new AbortController();
  const direct = new DirectPath();
  await direct.connect(() => {
    const mcp = new McpServer({ name: 'pinging', version: '1' }, { capabilities: { tools: {} } });
    mcp.server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
      if (params.name === 'wait') await until(() => release.signal.aborted);
      // The SDK numbers these from 0, so the second has the id of the first call.
      else await Promise.allSettled([1, 2].map(() => mcpReq.send({ method: 'ping' }, { timeout: 100 })));
      return { content: [{ type: 'text', text: params.name }] };
    });
    return mcp;
  });
  const call = async (name: string) => {
    const response = { writeHead() {}, end: vi.fn() };
    const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    const message = { jsonrpc: '2.0', id: name, method: 'tools/call', params: { name } };
    await direct.serve(headers, message, { response, agent: { credential: name }, client: {} } as any);
    return JSON.parse(response.end.mock.calls[0][0]);
  };
  const answers = await Promise.all([call('wait'), call('ping').finally(() => release.abort())]);
  expect(answers).toMatchObject(['wait', 'ping'].map((text) => ({ id: text, result: { content: [{ text }] } })));
});
