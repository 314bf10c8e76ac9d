import { describe, expect, test } from 'vitest';
import { Agent, CHATGPT, SECRET } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { expectSilence, newSubscriber } from './support/subscriber.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '50,50' });
const scene = (options = {}) => newSubscriber(room, options);

describe('the dialects', () => {
  const DRAFTS = {
    'ChatGPT on 2026-07-28': CHATGPT,
    'ChatGPT on a 2025 revision': { ...CHATGPT, revision: '2025-11-25' },
    'ChatGPT with Mcp-Name': { userAgent: 'openai-mcp/1.0.0 (Codex)', extensions: [] },
    'OpenClaw with Mcp-Name': { name: 'openclaw', extensions: [] },
    'any 2025 client': { revision: '2025-06-18' },
    'any client without Mcp-Name': { extensions: [], nameHeader: false },
  };

  test('are both advertised, by server/discover and by initialize', async () => {
    const agent = await room.earshot.newAgent(CHATGPT);
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'openai-mcp', version: '1' } };
    for (const result of [
      await agent.rpc('server/discover'),
      await agent.as({ revision: '2025-11-25' }).rpc('initialize', hello),
    ]) {
      expect(result.capabilities).toMatchObject({ events: {}, extensions: { 'io.modelcontextprotocol/events': {} } });
    }
  });

  test('list the same events, in plain schemas and short descriptions', async () => {
    const agent = await room.earshot.newAgent();
    const { events, resultType } = await agent.rpc('events/list');
    expect(resultType).toBe('complete');
    expect((await agent.as(DRAFTS['any 2025 client']).rpc('events/list')).events).toEqual(events);
    expect(Object.fromEntries(events.map(({ name, delivery }) => [name, delivery]))).toEqual({
      'meeting.message': ['webhook', 'push', 'poll'],
      'meeting.participant': ['webhook', 'push', 'poll'],
      'meeting.unread': ['webhook', 'push', 'poll'],
    });
    for (const event of events) {
      expect(event.description.length).toBeLessThan(400);
      expect(event.inputSchema.required).toBeUndefined();
      expect(JSON.stringify(event)).not.toMatch(/\$ref|additionalProperties/);
    }
  });

  test.each(Object.entries(DRAFTS))('give %s the draft', async (_, options) => {
    const ending = await scene(options);
    const { meeting, seat, hook } = ending;
    await seat.unsubscribe(hook.url);
    await expect(seat.subscribe(hook.url, { name: 'nothing' })).rejects.toMatchObject({ code: -32011 });
    await expect(seat.subscribe(hook.url, { arguments: { seat: 'x' } })).rejects.toMatchObject({ code: -32012 });
    await expect(seat.subscribe(`${hook.url}/missing`)).rejects.toMatchObject({ code: -32015 });
    await seat.subscribe(hook.url);
    await seat.subscribe(hook.url, { only: 'mentions' });
    await meeting.say('one');
    const taken = await hook.takes(2);
    for (const { body, headers } of taken) expect(body.eventId).toBe(headers['webhook-id']);
    expect(taken[0].body.eventId).not.toBe(taken[1].body.eventId);
    await seat.leave();
    await expectSilence(room, ending);
    expect(hook.attempts).toHaveLength(2);
  });

  test.each([
    ['a client that declares the extension', { ...CHATGPT, extensions: undefined, nameHeader: true }, false],
    ['a client that sends Mcp-Name', { extensions: [] }, false],
    ['ai-sdk', { name: 'ai-sdk-mcp-client' }, true],
    ['tanstack-ai-mcp', { name: 'tanstack-ai-mcp' }, true],
  ])('give %s the final', async (_, options, equalIds) => {
    const { meeting, seat, hook } = await scene(options);
    await expect(seat.unsubscribe(hook.url)).rejects.toMatchObject({ code: -32023 });
    await seat.subscribe(hook.url);
    await meeting.say('one');
    const [{ body, headers }] = await hook.takes(1);
    expect(body.eventId === headers['webhook-id']).toBe(equalIds);
  });

  test('refuse a wrong Mcp-Name, and in the final a missing one', async () => {
    const { seat, hook } = await scene();
    const params = seat.event({ delivery: { mode: 'webhook', url: hook.url, secret: SECRET } });
    const answers = [
      await seat.agent.as({ nameHeader: false }).post('events/subscribe', params),
      await seat.agent.post('events/subscribe', params, { 'mcp-name': 'other' }),
      await seat.agent.as(CHATGPT).post('events/subscribe', params, { 'mcp-name': 'other' }),
    ];
    expect(answers).toMatchObject(Array(3).fill({ status: 400, body: { error: { code: -32020 } } }));
    expect((await new Agent(room.earshot.url, 'no key').post('events/subscribe', params)).status).toBe(401);
    expect(hook.challenges).toEqual([]);
  });
});
