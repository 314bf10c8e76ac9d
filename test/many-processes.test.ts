import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { keys } from '../src/redis/keys.ts';
import { TASKS, textsOf } from './support/agent.ts';
import { Fleet, meetingsHeld, readiness } from './support/fleet.ts';
import { inParallel, range, until } from './support/until.ts';

const CLAUDE_CODE = { extensions: [TASKS], userAgent: 'claude-code/2.1.358' };

describe.each([
  ['one Redis', false],
  ['a cluster of three', true],
])('two api processes and two workers on %s', (_, cluster) => {
  let fleet: Fleet;
  let here;
  let there;
  let workers;

  beforeAll(async () => {
    fleet = await Fleet.start({ cluster });
    [here, there, ...workers] = await Promise.all(
      (['api', 'api', 'worker', 'worker'] as const).map((role) => fleet.add(role)),
    );
  });
  afterAll(async () => {
    await fleet.stop();
    expect(fleet.errors).toEqual([]);
  });

  /** One listener of each kind that a process holds, all at `there`. */
  async function listenThere(meeting) {
    const [waiter, tasker, streamer] = [await meeting.seat('A'), await meeting.seat('B'), await meeting.seat('C')];
    const { after } = streamer.joined;
    const { taskId } = await tasker.as(CLAUDE_CODE).wait(after);
    const held = {
      wait: waiter.as({}, there.url).wait(after),
      task: tasker.as(CLAUDE_CODE, there.url).agent.rpc('tasks/get', { taskId }),
      page: there.api('GET', `/api/meetings/${meeting.id}/messages?after=${after}&timeoutSeconds=50`),
      stream: await streamer.as({}, there.url).stream(),
    };
    for (const kind of ['long_poll', 'task', 'page', 'stream']) await there.holding(kind, 1);
    return held;
  }

  test("a send on one wakes a wait, a task, a stream and the page's poll on the other", async () => {
    const meeting = await here.newMeeting();
    const { wait, task, page, stream } = await listenThere(meeting);
    const wokenFirst = Promise.race([Promise.all([wait, task, page]), sleep(20_000, 'timed out', { ref: false })]);
    await meeting.say('hello');
    expect(await wokenFirst).not.toBe('timed out');
    expect([await wait, (await task).result.structuredContent, await page].map(textsOf)).toEqual(
      range(3).map(() => ['hello']),
    );
    expect((await until(() => stream.of('event')[0])).data.message.text).toBe('hello');
    stream.close();
    await there.holding('stream', 0);
  });

  test('a key revoked on one stops working on the other, and its stream there ends', async () => {
    const seat = await (await here.newMeeting()).seat('Ann');
    const stream = await seat.as({}, there.url).stream();
    await here.api('DELETE', `/api/keys/${seat.keyId}`);
    await stream.ended;
    expect(stream.of('terminated')).toHaveLength(1);
    await until(async () => (await seat.agent.as({}, there.url).post('tools/list')).status === 401);
  });

  test('SIGTERM has an api process answer what it holds, and take no more', async () => {
    const { wait, task, page, stream } = await listenThere(await here.newMeeting());
    expect(await there.child.stop()).toBe(0);
    expect([textsOf(await wait), (await task).status, textsOf(await page)]).toEqual([[], 'working', []]);
    await stream.ended;
    expect(stream.of('terminated')).toEqual([]);
    await there.restart();
  });

  test('meetings spread over the workers, leave one on SIGTERM and return to it, with no duplicate', async () => {
    const slowly = () => sleep(30, 200);
    const rooms = await inParallel(32, 4, () => fleet.subscribed(here, slowly));
    const heldBy = () => Promise.all(workers.map(meetingsHeld));
    let said = 0;
    const sayToAll = () => Promise.all(rooms.map(({ meeting }) => meeting.say(String(said)))).then(() => said++);
    const allHeard = () => Promise.all(rooms.map(({ hook }) => hook.takes(said)));
    const talkUntilSpread = () =>
      until(async () => {
        await sayToAll();
        await allHeard();
        return Math.min(...(await heldBy())) >= rooms.length / 4;
      }, 40_000);

    await talkUntilSpread();
    await sayToAll();
    const exited = workers[0].child.stop();
    while (workers[0].child.running) await sayToAll();
    expect(await exited).toBe(0);
    // The leases were given back, not left to expire: only one holder is left in each shard.
    const holders = (await Promise.all(fleet.nodes.map(({ client }) => client.keys('*:holder:*')))).flat();
    expect(new Set(holders.map((key) => key.split(':holder:')[0])).size).toBe(holders.length);

    await sayToAll();
    await allHeard();
    expect(await meetingsHeld(workers[1])).toBe(rooms.length);

    await workers[0].restart();
    await talkUntilSpread();
    for (const { hook } of rooms) expect(hook.attempts.map(({ text }) => text)).toEqual(range(said).map(String));
  }, 150_000);

  test('a worker serves only health and metrics', async () => {
    expect(await readiness(workers[1], 200)).toEqual({ status: 'ready' });
    expect((await workers[1].request('GET', '/api/meetings')).status).toBe(404);
  });

  if (!cluster) return;
  test("while a meeting's slot moves to another node its sends are refused whole, and nothing is lost", async () => {
    const { meeting, hook } = await fleet.subscribed(here);
    await meeting.say('before');
    const stored = await Promise.all(fleet.nodes.map(({ client }) => client.keys(`*${meeting.id}*`)));
    const home = stored.findIndex((found) => found.length > 0);
    const [from, to] = [fleet.nodes[home], fleet.nodes[(home + 1) % 3]];
    const slot = await from.client.cluster('KEYSLOT', stored[home][0]);
    const [fromId, toId] = await Promise.all([from, to].map(({ client }) => client.cluster('MYID')));
    await to.client.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', fromId);
    await from.client.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', toId);
    const move = (names) => from.client.call('MIGRATE', '127.0.0.1', to.port, '', 0, 10_000, 'KEYS', ...names);

    for (const key of [keys.inMeeting(meeting.id, 'marks'), keys.inMeeting(meeting.id, 'record')]) {
      await move([key]);
      await expect(meeting.say('refused')).rejects.toThrow('503');
    }
    await move(await from.client.cluster('GETKEYSINSLOT', slot, 10_000));
    for (const { client } of [to, from]) await client.call('CLUSTER', 'SETSLOT', slot, 'NODE', toId);

    await until(() => meeting.say('after', { idempotencyKey: 'after' }));
    await hook.hears('after');
    expect([...new Set(hook.texts)]).toEqual(['before', 'after']);
    expect(textsOf(await meeting.api('GET', '/messages'))).toEqual(['before', 'after']);
  });

  test('after any one node is killed and comes back, all that was accepted arrives', async () => {
    const rooms = await inParallel(16, 4, () => fleet.subscribed(here));
    const say = ({ meeting }, text) => meeting.say(text, { idempotencyKey: text });
    for (const [index, node] of fleet.nodes.entries()) {
      await node.child.stop('SIGKILL');
      expect((await readiness(here, 503)).error.message).toBe('Redis is not answering.');
      const failures = await Promise.all(rooms.map((room) => say(room, String(index)).then(() => [], String)));
      for (const failure of failures.flat()) expect(failure).toContain('503');
      await node.restart();
      await Promise.all(rooms.map((room) => until(() => say(room, String(index)))));
      await Promise.all(rooms.map(({ hook }) => hook.hears(String(index), 30_000)));
    }
    for (const { hook } of rooms) expect([...new Set(hook.texts)]).toEqual(['0', '1', '2']);
  }, 120_000);
});
