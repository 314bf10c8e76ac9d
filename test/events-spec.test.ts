import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { TASKS } from './support/agent.ts';
import { Fleet } from './support/fleet.ts';
import { call } from './support/http.ts';
import { useRoom } from './support/room.ts';
import { newScene } from './support/subscriber.ts';
import { inParallel, until } from './support/until.ts';

// The requirements in SPEC-NOTES.md that no test of a feature holds already.
const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '1100,50' });
const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';
const withoutMeta = ({ _meta, ...result }) => result;

const scene = newScene.bind(undefined, room);

async function activeOf(seat, params) {
  const stream = await seat.stream(params);
  onTestFinished(() => void stream.close());
  return until(() => stream.of('active')[0]);
}

describe('discovery', () => {
  test('promises no list changes, and acknowledges none', async () => {
    const agent = await room.earshot.newAgent();
    const { capabilities } = await agent.rpc('server/discover');
    expect(capabilities.extensions).toEqual({ 'io.modelcontextprotocol/events': {}, [TASKS]: {} });
    const { text } = await agent.post('subscriptions/listen', { notifications: { eventsListChanged: true } });
    expect(text).toContain('notifications/subscriptions/acknowledged');
    expect(text).not.toContain('eventsListChanged');
  });

  test('lists one page, with a null cursor or none', async () => {
    const agent = await room.earshot.newAgent();
    const page = await agent.rpc('events/list');
    expect(page).not.toHaveProperty('nextCursor');
    expect(await agent.rpc('events/list', { cursor: null })).toEqual(page);
    await expect(agent.rpc('events/list', { cursor: 'more' })).rejects.toMatchObject({ code: -32602 });
  });

  test('keeps every field that has been published, and requires no new argument', async () => {
    const fieldsOf = ({ properties = {} }, prefix = '') =>
      Object.entries<any>(properties).flatMap(([name, field]) => [
        ...(field.enum ?? [field.type]).map((kind) => `${prefix}${name}:${kind}`),
        ...fieldsOf(field, `${prefix}${name}.`),
      ]);
    const only = 'in.only:all in.only:relevant in.only:mentions';
    const published = {
      'meeting.unread': `${only} unread:integer from:array`,
      'meeting.participant': 'name:string change:joined change:left change:removed',
      'meeting.message': `${only} addressedToYou:boolean message.id:string message.seq:integer message.at:string
        message.from:string message.role:manager message.role:agent message.role:room message.text:string
        message.to:array message.kind:string`,
    };
    const { events } = await (await room.earshot.newAgent()).rpc('events/list');
    for (const [name, fields] of Object.entries(published)) {
      const { inputSchema, payloadSchema } = events.find((event) => event.name === name);
      expect(inputSchema.required ?? []).toEqual([]);
      expect([...fieldsOf(inputSchema, 'in.'), ...fieldsOf(payloadSchema)]).toEqual(
        expect.arrayContaining(`in.seat:string meeting:string seat:string ${fields}`.split(/\s+/)),
      );
    }
  });

  test('describes the data of every event exactly', async () => {
    const { meeting, ann, hook } = await scene();
    const { events } = await ann.agent.rpc('events/list');
    for (const { name } of events) await ann.subscribe(hook.url, { name });
    await (await meeting.seat('Bo')).send('@Ann hello');
    await meeting.api('POST', '/pause');
    await until(() => new Set(hook.taken.map(({ body }) => body.name)).size === events.length);
    await until(() => hook.taken.some(({ body }) => body.data.message?.kind));
    for (const { body } of hook.taken) {
      const { payloadSchema } = events.find(({ name }) => name === body.name);
      const data = z.fromJSONSchema({ ...payloadSchema, additionalProperties: false });
      const occurrence = { eventId: z.string(), name: z.string(), timestamp: z.iso.datetime(), data };
      const cursor = body.name === 'meeting.unread' ? z.null() : z.string();
      expect(z.strictObject({ ...occurrence, cursor }).safeParse(body).error).toBeUndefined();
    }
  });
});

describe('every request', () => {
  test.each(['poll', 'stream', 'unsubscribe'])('to events/%s needs the right Mcp-Name', async (method) => {
    const { ann, hook } = await scene();
    const params = ann.event({ delivery: { url: hook.url } });
    const answers = [
      await ann.agent.as({ nameHeader: false }).post(`events/${method}`, params),
      await ann.agent.post(`events/${method}`, params, { 'mcp-name': 'meeting.participant' }),
    ];
    expect(answers).toMatchObject(Array(2).fill({ status: 400, body: { error: { code: -32020 } } }));
  });

  test('may give Mcp-Name in base64', async () => {
    const { ann } = await scene();
    const header = { 'mcp-name': `=?base64?${btoa('meeting.message')}?=` };
    expect((await ann.agent.post('events/poll', ann.event(), header)).body.result.events).toEqual([]);
  });

  test('takes an option that is null like one that is absent', async () => {
    const { meeting, ann, hook } = await scene();
    const { cursor } = ann.joined;
    await meeting.say('old');
    expect(await ann.poll(null)).toEqual(await ann.agent.rpc('events/poll', ann.event()));
    const nulls = { cursor, maxAgeMs: null, maxEvents: null, heartbeatMs: null };
    expect(await ann.poll(cursor, nulls)).toEqual(await ann.poll(cursor));
    expect(await activeOf(ann, nulls)).toEqual(await activeOf(ann, { cursor }));
    expect(await ann.subscribe(hook.url, nulls)).toMatchObject({ cursor, truncated: false });
  });

  test('from a seat that is still knocking is Forbidden', async () => {
    const ann = await (await room.earshot.newMeeting({ private: true })).seat('Ann');
    const hook = room.receiver.hook();
    for (const listen of [() => ann.poll(null), () => ann.stream(), () => ann.subscribe(hook.url)])
      await expect(listen()).rejects.toMatchObject({ code: -32024 });
    expect(hook.challenges).toEqual([]);
  });

  test('may share a batch of 20 at most, but for a stream', async () => {
    const { ann } = await scene({ revision: '2025-03-26' });
    const batchOf = (method, length) => {
      const { headers, body } = ann.agent.shape(method, ann.event());
      const batch = Array.from({ length }, (_, id) => ({ ...body, id }));
      return call('POST', `${room.earshot.url}/mcp`, batch, headers);
    };
    expect((await batchOf('events/poll', 20)).text.match(/"nextPollMs"/g)).toHaveLength(20);
    expect((await batchOf('events/poll', 21)).status).toBe(413);
    expect((await batchOf('events/stream', 1)).body.error).toMatchObject({ code: -32602 });
  });
});

describe('a stream', () => {
  test('clamps any suggested heartbeat, and grants 30 s without one', async () => {
    const { ann } = await scene();
    const granted: number[] = [];
    for (const heartbeatMs of [undefined, 5000, 1000.4, 0, -1, 2 ** 63])
      granted.push((await activeOf(ann, { heartbeatMs })).heartbeatMs);
    expect(granted).toEqual([30_000, 5000, 1000, 250, 250, 30_000]);
  });

  test('starts from now with no cursor, and says when maxAgeMs cut its replay', async () => {
    const { meeting, ann } = await scene();
    await meeting.say('old');
    const saidBy = Date.now();
    await until(() => Date.now() > saidBy);
    const { cursor: now } = await ann.poll(null);
    const { cursor } = ann.joined;
    expect(await activeOf(ann, { maxAgeMs: 0 })).toMatchObject({ cursor: now, truncated: false });
    expect(await activeOf(ann, { cursor, maxAgeMs: 0 })).toMatchObject({ cursor: now, truncated: true });
    expect(await activeOf(ann, { cursor, maxAgeMs: 2 ** 63 })).toMatchObject({ cursor, truncated: false });
  });

  test("carries its own request's id, whatever that is, and holds up no other request", async () => {
    const { meeting, ann } = await scene();
    const ids = ['a "text"\n', 0, 7];
    const { headers, body } = ann.agent.shape('events/stream', ann.event());
    const streams = ids.map((id) => call('POST', `${room.earshot.url}/mcp`, { ...body, id }, headers));
    await until(async () => (await room.earshot.metric('earshot_listeners{kind="stream"}')) === ids.length);
    await inParallel(20, 20, () => ann.poll(null));
    await meeting.api('POST', '/close');
    for (const [index, { text, body: last }] of (await Promise.all(streams)).entries()) {
      const frames = text.match(/(?<=^data: ).*$/gm)!.map((frame) => JSON.parse(frame));
      for (const { params, result } of frames) expect((params ?? result)._meta[SUBSCRIPTION_ID]).toBe(ids[index]);
      expect([last.id, withoutMeta(last.result)]).toEqual([ids[index], { resultType: 'complete' }]);
    }
  });

  test('keeps beating while Redis is away, and then goes on', async () => {
    const fleet = await Fleet.start({ tls: false });
    onTestFinished(() => fleet.stop());
    const { meeting, ann } = await scene({}, await fleet.add('api'));
    const stream = await ann.stream({ heartbeatMs: 250 });
    await fleet.redis.child.stop('SIGKILL');
    const before = stream.of('heartbeat').length;
    await until(() => stream.of('heartbeat').length > before + 3, 10_000);
    await fleet.redis.restart();
    await until(() => meeting.say('back', { idempotencyKey: 'once' }));
    await until(() => stream.of('event').length === 1);
    expect(stream.of('terminated')).toEqual([]);
    stream.close();
  });
});

describe('a task', () => {
  test('goes only to a request that declares the extension, whatever came before', async () => {
    const { ann } = await scene({ extensions: [TASKS] });
    const params = { name: 'meeting_wait', arguments: { seat: ann.id, after: ann.joined.after, timeoutSeconds: 1 } };
    expect((await ann.agent.rpc('tools/call', params)).resultType).toBe('task');
    expect((await ann.agent.as({}).rpc('tools/call', params)).resultType).toBe('complete');
  });

  test('is listened for only by a request that declares the extension', async () => {
    const agent = await room.earshot.newAgent();
    const params = { notifications: { taskIds: ['any'] } };
    await expect(agent.rpc('subscriptions/listen', params)).rejects.toMatchObject({
      status: 400,
      code: -32021,
      data: { requiredCapabilities: { extensions: { [TASKS]: {} } } },
    });
    const { text } = await agent.as({ extensions: [TASKS] }).post('subscriptions/listen', params);
    expect(text).toContain('"notifications":{}');
  });

  test('is updated and cancelled with an empty result, by a request that declares the extension', async () => {
    const { ann } = await scene({ extensions: [TASKS] });
    const params = { taskId: (await ann.wait(ann.joined.after)).taskId, inputResponses: {} };
    for (const method of ['tasks/update', 'tasks/cancel']) {
      await expect(ann.agent.as({}).rpc(method, params)).rejects.toMatchObject({ code: -32021 });
      expect(withoutMeta(await ann.agent.rpc(method, params))).toEqual({ resultType: 'complete' });
    }
    expect(await ann.agent.rpc('tasks/get', params)).toMatchObject({ resultType: 'complete', status: 'cancelled' });
  });
});
