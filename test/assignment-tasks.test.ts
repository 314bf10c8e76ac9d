import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { expect, onTestFinished, test } from 'vitest';
import { keys, shardOf } from '../src/redis/keys.ts';
import { TASKS } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';
import { assign, failure, work } from './support/work.ts';

const room = useRoom();

const WITH_TASKS = { extensions: [TASKS] };
const WITH_FORMS = { ...WITH_TASKS, capabilities: { elicitation: { form: {} } } };

/** Ann has assigned work as a task, and Bob has claimed it. */
async function claimed(client: object = WITH_TASKS, more = {}) {
  const meeting = await room.earshot.newMeeting();
  const [ann, bob] = [await meeting.seat('Ann', client), await meeting.seat('Bob')];
  const handle = await assign(ann, 'Job', { wait: true, ...more });
  await work(bob, 1, 'claim');
  const rpc = (method: string, params = {}) => ann.agent.rpc(method, { taskId: handle.taskId, ...params });
  const head = async () => (await meeting.api('GET')).head;
  return { meeting, ann, bob, handle, rpc, head, detail: () => meeting.api('GET', '/assignments/1') };
}

test("the SDK's Tasks client sees a question as input_required, answers it and gets the result", async () => {
  const meeting = await room.earshot.newMeeting();
  const bob = await meeting.seat('Bob');
  const tasks = new TasksClientExtension();
  const client = new Client(
    { name: 'test', version: '1' },
    { versionNegotiation: { mode: 'auto' }, extensions: [tasks], capabilities: { elicitation: { form: {} } } },
  );
  const headers = { authorization: `Bearer ${(await room.earshot.newAgent()).key}` };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${room.earshot.url}/mcp`), { requestInit: { headers } }),
  );
  onTestFinished(() => client.close());
  const joined = await client.callTool({ name: 'meeting_join', arguments: { link: meeting.link, name: 'Ann' } });
  const { seat } = joined.structuredContent as any;
  const { task } = (await tasks.callTool({
    name: 'meeting_assign',
    arguments: { seat, title: 'Job', wait: true },
  })) as any;

  const doWork = async () => {
    await work(bob, 1, 'claim');
    await work(bob, 1, 'ask', 'Which port?');
    const { messages } = await bob.wait((await meeting.api('GET', '/assignments/1')).questionSeq);
    await work(bob, 1, 'complete', `It listens on ${messages[0].text.split('\n').at(-1)}.`);
  };
  const asked: string[] = [];
  const onUpdate = async (update) => {
    for (const [key, { params }] of Object.entries<any>(update.inputRequests ?? {})) {
      asked.push(`${update.status}: ${params.message}`);
      await tasks.update(task.taskId, { [key]: { action: 'accept', content: { answer: '8443' } } });
    }
  };
  const [ended] = await Promise.all([tasks.waitFor(task.taskId, { pollIntervalMs: 20, onUpdate }), doWork()]);
  expect(asked).toEqual(['input_required: The agent "Bob" asks about assignment 1, "Job":\n\nWhich port?']);
  expect(ended).toMatchObject({
    status: 'completed',
    result: { structuredContent: { assignment: 1, owner: 'Bob', result: 'It listens on 8443.' } },
  });
});

test('a task shows the last checkpoint, survives a restart, and never changes once it has ended', async () => {
  const { meeting, ann, bob, handle, rpc } = await claimed(WITH_TASKS, { idempotencyKey: 'k' });
  expect(handle).toMatchObject({ resultType: 'task', status: 'working', ttlMs: null });
  await work(bob, 1, 'checkpoint', 'Half.');
  await room.earshot.restart();
  expect(await rpc('tasks/get')).toMatchObject({ status: 'working', statusMessage: 'Half.' });
  await work(bob, 1, 'complete', 'Done.');
  const ended = await rpc('tasks/get');
  expect(ended.result.structuredContent.result).toBe('Done.');
  expect((await assign(ann, 'Job', { wait: true, idempotencyKey: 'k' })).taskId).toBe(handle.taskId);
  await rpc('tasks/cancel');
  await meeting.api('POST', '/close');
  expect(await rpc('tasks/get')).toEqual(ended);
});

test('failed work is a failed task with a JSON-RPC error', async () => {
  const { bob, rpc } = await claimed();
  await work(bob, 1, 'fail', 'No disk.');
  expect(await rpc('tasks/get')).toMatchObject({
    status: 'failed',
    statusMessage: expect.stringContaining('No disk.'),
    error: { code: -32603, message: expect.stringContaining('No disk.') },
  });
});

test('tasks/cancel cancels the work and tells its owner', async () => {
  const { bob, rpc, head } = await claimed();
  const told = bob.wait(await head(), { only: 'relevant' });
  await rpc('tasks/cancel');
  expect((await told).messages).toMatchObject([{ assignment: 1, to: ['Bob'], text: expect.stringContaining('stop') }]);
  expect((await rpc('tasks/get')).status).toBe('cancelled');
  expect((await failure(work(bob, 1, 'complete', 'Late.'))).message).toContain('ended as cancelled');
});

test.each(['relevant', 'all'])('a result wakes its asker once, also beside a wait for %s', async (only) => {
  const { meeting, ann, bob, handle, rpc, head } = await claimed({ ...WITH_TASKS, name: 'claude-code' });
  const wait = await ann.wait(await head(), { only });
  const held = rpc('tasks/get');
  await room.earshot.holding('task', 1);
  await work(bob, 1, 'complete', 'Done.');
  expect(await held).toMatchObject({ taskId: handle.taskId, status: 'completed' });
  const look = () => ann.agent.tool('task_status', { taskId: wait.taskId });
  expect((await look()).status).toBe('working');
  await meeting.say('Next.');
  expect((await look()).result.messages.map(({ assignment }) => assignment)).toEqual([1, undefined]);
});

test('a result whose task is not fetched is pointed out to the asker, and one that is fetched is not', async () => {
  const [unfetched, fetched] = [await claimed(), await claimed()];
  for (const { bob } of [unfetched, fetched]) await work(bob, 1, 'complete', 'Done.');
  await fetched.rpc('tasks/get');
  const timerOf = ({ meeting: { id } }) => [keys.inShard(shardOf(id), 'timers'), `assignment.${id}.1`] as const;
  expect(await room.earshot.withRedis((redis) => redis.zscore(...timerOf(fetched)))).toBeNull();

  const { meeting, ann, head, handle } = unfetched;
  const reminded = ann.as({}).wait(await head(), { only: 'relevant' });
  await room.earshot.editStored(keys.inMeeting(meeting.id, 'assignments'), '1', (stored) => {
    stored.timerAt -= 60_000;
  });
  const [timers, name] = timerOf(unfetched);
  await room.earshot.withRedis((redis) => redis.zadd(timers, 'XX', 1, name));
  expect((await reminded).messages).toMatchObject([{ to: ['Ann'], text: expect.stringContaining(handle.taskId) }]);
});

test('each question has a key of its own, and an answer to any other key is ignored', async () => {
  const { bob, rpc, detail } = await claimed(WITH_FORMS);
  const ask = async (text: string) => {
    await work(bob, 1, 'ask', text);
    return Object.keys((await rpc('tasks/get')).inputRequests)[0];
  };
  const answer = (key: string, response: object) => rpc('tasks/update', { inputResponses: { [key]: response } });
  const yes = { action: 'accept', content: { answer: 'Yes.' } };
  const first = await ask('Rename it?');
  await answer(first, yes);
  const second = await ask('Delete it?');
  for (const key of [first, 'unknown']) await answer(key, yes);
  expect(await detail()).toMatchObject({ status: 'input_required', answer: null });
  await expect(answer(second, { action: 'accept', content: { answer: 1 } })).rejects.toMatchObject({ code: -32602 });

  await answer(second, { action: 'cancel' });
  expect(await rpc('tasks/get')).toMatchObject({
    status: 'working',
    statusMessage: expect.stringContaining('Delete it?'),
  });
  expect(await detail()).toMatchObject({ status: 'input_required', needsYou: true });
});

test('a client with no forms hears a question as a message, and the manager is asked if it is not listening', async () => {
  const { meeting, ann, bob, rpc, head, detail } = await claimed();
  await work(bob, 1, 'ask', 'Anyone?');
  expect([(await rpc('tasks/get')).status, (await detail()).needsYou]).toEqual(['working', true]);
  await work(ann, 1, 'answer', 'Yes.');

  const { taskId } = await ann.wait(await head(), { only: 'relevant' });
  await work(bob, 1, 'ask', 'Which port?');
  expect((await ann.agent.rpc('tasks/get', { taskId })).status).toBe('completed');
  expect((await detail()).needsYou).toBe(false);
  await ann.leave();
  expect((await detail()).needsYou).toBe(true);
  await meeting.api('POST', '/assignments/1/answer', { text: '8443' });
  await work(bob, 1, 'complete', 'Done.');
  expect((await rpc('tasks/get')).status).toBe('completed');
});

test("task_status and task_cancel serve a client without Tasks, and only the asker's credential", async () => {
  const { meeting, ann, bob, handle } = await claimed({ revision: '2025-06-18' });
  const { taskId } = handle;
  expect(handle.assignment).toBe(1);
  await work(bob, 1, 'checkpoint', 'Half.');
  expect(await ann.agent.tool('task_status', { taskId })).toMatchObject({
    taskId,
    status: 'working',
    checkpoint: 'Half.',
  });
  for (const tool of ['task_status', 'task_cancel']) {
    expect((await failure(bob.agent.tool(tool, { taskId }))).code).toBe('not_found');
    expect((await failure(ann.agent.tool(tool, { taskId: `${taskId}0` }))).code).toBe('not_found');
  }
  await expect(bob.agent.as(WITH_TASKS).rpc('tasks/get', { taskId })).rejects.toMatchObject({ code: -32602 });
  expect((await ann.agent.tool('task_cancel', { taskId })).status).toBe('cancelled');
  await meeting.api('POST', `/seats/${ann.id}/remove`);
  expect((await failure(ann.agent.tool('task_status', { taskId }))).code).toBe('not_found');
});

test('a ceiling outlasts a killed server and the loss of its job', async () => {
  const { detail } = await claimed(WITH_FORMS, { maxMinutes: 0.03 });
  await room.earshot.withRedis(async (redis) => {
    const delayed = `${keys.jobsPrefix}:deliveries:delayed`;
    await until(async () => (await redis.zrange(delayed, 0, -1)).some((job) => job.startsWith('assignment.')));
    await redis.del(delayed);
  });
  await room.earshot.child.stop('SIGKILL');
  await room.earshot.restart();
  await until(async () => (await detail()).status === 'input_required');
});
