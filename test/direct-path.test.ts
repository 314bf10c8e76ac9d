import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { type App, startApp } from '../src/app.ts';
import { readSettings } from '../src/cli/settings.ts';
import { DirectPath } from '../src/mcp/transport/direct-path.ts';
import { Agent, CHATGPT, EVENTS, SECRET, TASKS } from './support/agent.ts';
import { call } from './support/http.ts';
import { freePort, newFolder, removeFolder } from './support/processes.ts';

// No request can ask for the full path, so this server runs in the test's process, where one can be sent there.
const serveDirectly = DirectPath.prototype.serve;
const direct = vi.spyOn(DirectPath.prototype, 'serve').mockImplementation(function (
  this: DirectPath,
  headers,
  ...rest
) {
  return headers['x-full-path'] ? undefined : serveDirectly.call(this, headers, ...rest);
});

const folder = newFolder();
let app: App;
let key: string;
let facts: { seat: string; link: string; cursor: string; taskId: string; endedTaskId: string };

beforeAll(async () => {
  const env = { EARSHOT_PORT: String(await freePort()), EARSHOT_DATA_DIR: folder, EARSHOT_RATE_LIMIT: '0' };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  app = await startApp(readSettings(), pino({ level: 'silent' }));
  key = app.firstKeys!.agentKey;
  const agent = new Agent(app.localUrl, key, { extensions: [TASKS] });
  const { link } = await agent.tool('meeting_create', { title: 'Plan' });
  const [ann, bob, cy] = [await agent.join(link, 'Ann'), await agent.join(link, 'Bob'), await agent.join(link, 'Cy')];
  const ended = await bob.wait(bob.joined.after);
  await ann.send('hello', { idempotencyKey: 'once' });
  const { after } = (await agent.rpc('tasks/get', { taskId: ended.taskId })).result.structuredContent;
  const { taskId } = await cy.wait(after);
  await ann.poll(null);
  await bob.poll(null);
  facts = { seat: ann.id, link, cursor: ann.joined.cursor, taskId, endedTaskId: ended.taskId };
});

afterAll(async () => {
  await app.stop();
  removeFolder(folder);
});

/** Every method of the direct path but `events/stream`, which no other path serves. */
function requests(): [method: string, params: any][] {
  const { seat, link, cursor, taskId, endedTaskId } = facts;
  const tool = (name: string, args?: unknown): [string, any] => ['tools/call', { name, arguments: args }];
  const event = { name: 'meeting.participant', arguments: { seat } };
  const delivery = { mode: 'webhook', url: 'http://agent.example/hook', secret: SECRET };
  return [
    tool('meeting_read', { seat, after: 0 }),
    tool('meeting_join', { link, name: 'Ann', seat }),
    tool('meeting_send', { seat, text: 'hello', idempotencyKey: 'once' }),
    tool('meeting_send', { seat, text: 'other', idempotencyKey: 'once' }),
    tool('meeting_send', { seat }),
    tool('meeting_send', 'text'),
    tool('meeting_wait', { seat, after: 999 }),
    tool('meeting_list'),
    tool('no_such_tool', {}),
    ['tasks/get', { taskId }],
    ['tasks/get', { taskId: endedTaskId }],
    ['tasks/get', { taskId: 'task_unknown' }],
    ['tasks/cancel', { taskId: endedTaskId }],
    ['tasks/update', { taskId, inputResponses: {} }],
    ['tasks/update', { taskId }],
    ['events/poll', { ...event, cursor }],
    ['events/poll', { ...event, cursor: null }],
    ['events/poll', { ...event, cursor: 'wrong' }],
    ['events/poll', { ...event, maxEvents: -1 }],
    ['events/poll', { ...event, name: 'no.such.event' }],
    ['events/poll', { ...event, arguments: { seat: 'seat_unknown' } }],
    ['events/subscribe', { ...event, delivery }],
    ['events/subscribe', event],
    ['events/unsubscribe', { ...event, delivery }],
  ];
}

type Shaped = ReturnType<Agent['shape']>;
const withHeaders = (changes: object) => (sent: Shaped) => ({ ...sent, headers: { ...sent.headers, ...changes } });
const withBody = (changes: object) => (sent: Shaped) => ({ ...sent, body: { ...sent.body, ...changes } });
const withMeta = (changes: object) => (sent: Shaped) =>
  withBody({ params: { ...sent.body.params, _meta: { ...sent.body.params._meta, ...changes } } })(sent);

const FLAWS = {
  'as it should be': (sent: Shaped) => sent,
  'with a text id': withBody({ id: 'one' }),
  'with a fraction for an id': withBody({ id: 1.5 }),
  'with a null id': withBody({ id: null }),
  'with another JSON-RPC version': withBody({ jsonrpc: '1.0' }),
  'with an unknown member': withBody({ extra: true }),
  'with a list for params': withBody({ params: [] }),
  'with another name in the header': withHeaders({ 'mcp-name': 'other' }),
  'with another method in the header': withHeaders({ 'mcp-method': 'ping' }),
  'with no method header': withHeaders({ 'mcp-method': undefined }),
  'with an unknown revision': withHeaders({ 'mcp-protocol-version': '2031-01-01' }),
  'with no revision header': withHeaders({ 'mcp-protocol-version': undefined }),
  'accepting only JSON': withHeaders({ accept: 'application/json' }),
  'accepting anything': withHeaders({ accept: '*/*' }),
  'accepting only HTML': withHeaders({ accept: 'text/html' }),
  'as plain text': withHeaders({ 'content-type': 'text/plain' }),
  'with broken capabilities': withMeta({ 'io.modelcontextprotocol/clientCapabilities': 'none' }),
  'with a broken client name': withMeta({ 'io.modelcontextprotocol/clientInfo': { name: 7 } }),
  'with a broken progress token': withMeta({ progressToken: {} }),
  'with a progress token': withMeta({ progressToken: 'p' }),
};

async function answerTo({ headers, body }: Shaped, moreHeaders = {}) {
  const answer = await call('POST', `${app.localUrl}/mcp`, body, { ...headers, ...moreHeaders });
  // It grows with the clock.
  delete answer.body?.result?.pollIntervalMs;
  return { status: answer.status, body: answer.body };
}

describe.each([
  ['2026-07-28 with both extensions', { extensions: [EVENTS, TASKS] }],
  ['2026-07-28 with none', { extensions: [] }],
  ['2025-06-18', { revision: '2025-06-18' }],
  ["ChatGPT's dialect", CHATGPT],
])('on %s, the direct path answers as the full path does', (_, options) => {
  test.each(Object.entries(FLAWS))('a request %s', async (flaw, spoil) => {
    const agent = new Agent(app.localUrl, key, options);
    for (const [method, params] of requests()) {
      const sent = spoil(agent.shape(method, params)) as Shaped;
      const answer = await answerTo(sent);
      if (flaw === 'as it should be') expect(direct).toHaveLastReturnedWith(expect.any(Promise));
      expect(answer, JSON.stringify(sent.body)).toEqual(await answerTo(sent, { 'x-full-path': 'yes' }));
    }
  });
});
