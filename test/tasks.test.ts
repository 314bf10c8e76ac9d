import { describe, expect, test } from 'vitest';
import { TASKS, textsOf } from './support/agent.ts';
import { useRoom } from './support/room.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom();
const WITH_TASKS = { extensions: [TASKS] };
const CLAUDE_CODE = { ...WITH_TASKS, userAgent: 'claude-code/2.1.358' };
const WITH_FORMS = { ...WITH_TASKS, capabilities: { elicitation: { form: {} } } };

async function waitAsTask(seat, after, more = {}) {
  const task = await seat.wait(after, more);
  const call = (method, params = {}, signal?) =>
    seat.agent.rpc(`tasks/${method}`, { taskId: task.taskId, ...params }, signal);
  return {
    task,
    get: (signal?) => call('get', {}, signal),
    cancel: () => call('cancel'),
    update: (inputResponses) => call('update', { inputResponses }),
  };
}

async function scene(options: object = WITH_TASKS, fields = {}) {
  const meeting = await room.earshot.newMeeting(fields);
  const ann = await meeting.seat('Ann', options);
  if (ann.joined.status === 'knocking') await meeting.api('POST', `/seats/${ann.id}/admit`);
  const { after } = await ann.read();
  return { meeting, ann, after, ...(await waitAsTask(ann, after)) };
}

describe('a wait as a task', () => {
  test('works until someone else speaks, and its answer then never changes', async () => {
    const { meeting, ann, after, task, get, cancel } = await scene();
    expect(task).toMatchObject({ resultType: 'task', status: 'working', ttlMs: null });
    await ann.send('my own');
    expect(await get()).toMatchObject({ status: 'working', createdAt: task.createdAt });
    expect((await meeting.api('GET')).seats[0].listeningBy).toEqual(['task']);

    await meeting.say('one');
    const [ended, ...others] = await inParallel(5, 5, () => get());
    expect(textsOf(ended.result.structuredContent)).toEqual(['one']);
    await meeting.say('two');
    await meeting.seat('Bo');
    await cancel();
    expect(textsOf(await ann.wait(after))).toEqual(['one', 'two']);
    await room.earshot.restart();
    for (const again of [...others, await get()]) expect(again).toEqual(ended);
  });

  test('survives a restart while it works', async () => {
    const { meeting, get } = await scene();
    await room.earshot.restart();
    expect((await get()).status).toBe('working');
    await meeting.say('one');
    expect((await get()).status).toBe('completed');
  });

  test('waits at the door', async () => {
    const meeting = await room.earshot.newMeeting({ private: true, agenda: 'Agenda' });
    const ann = await meeting.seat('Ann', WITH_TASKS);
    const { get } = await waitAsTask(ann, 0);
    await meeting.say('not for knockers');
    expect((await get()).status).toBe('working');
    await meeting.api('POST', `/seats/${ann.id}/admit`);
    expect((await get()).result.structuredContent).toMatchObject({ status: 'seated', agenda: 'Agenda' });
  });

  test('is cancelled on request, and by a newer wait of any kind', async () => {
    const first = await scene();
    const { ann, after } = first;
    const second = await waitAsTask(ann, after);
    expect(await first.get()).toMatchObject({
      status: 'cancelled',
      statusMessage: expect.stringContaining('do not wait again'),
    });
    const longPoll = ann.as({}).wait(after);
    await until(async () => (await second.get()).status === 'cancelled');
    const third = await waitAsTask(ann, after);
    expect((await longPoll).cancelled).toBe(true);
    await third.cancel();
    await first.meeting.say('too late');
    expect((await third.get()).status).toBe('cancelled');
  });

  test('asks to be polled less often the longer it is quiet', async () => {
    const { meeting, ann, task, get } = await scene();
    expect(task.pollIntervalMs).toBeGreaterThanOrEqual(2000);
    await room.earshot.age(meeting.id, ann.id, 200_000);
    expect((await get()).pollIntervalMs / 1000).toBeCloseTo(12, -0.5);
    await room.earshot.age(meeting.id, ann.id, 3_600_000);
    expect((await get()).pollIntervalMs).toBe(30_000);
  });

  test("is one of the seat's last 20", async () => {
    const { ann, after, get } = await scene();
    await inParallel(20, 1, () => ann.wait(after));
    expect((await get()).status).toBe('cancelled');
    await ann.wait(after);
    await expect(get()).rejects.toMatchObject({ code: -32602 });
  });

  test('looks the same whether it is foreign, unknown or malformed', async () => {
    const { ann, task, get } = await scene();
    for (const options of [WITH_TASKS, CLAUDE_CODE]) {
      const stranger = await room.earshot.newAgent(options);
      for (const taskId of [task.taskId, `task_${'a'.repeat(32)}`, 'nonsense', '*']) {
        for (const method of ['tasks/get', 'tasks/cancel', 'tasks/update']) {
          expect((await stranger.post(method, { taskId, inputResponses: {} })).body.error).toEqual({
            code: -32602,
            message: 'Task not found',
          });
        }
      }
    }
    await expect(ann.agent.as({}).rpc('tasks/get', { taskId: task.taskId })).rejects.toMatchObject({
      code: -32021,
      status: 400,
    });
    expect((await get()).status).toBe('working');
  });

  test('is counted and logged by app', async () => {
    await scene(CLAUDE_CODE);
    expect(
      await room.earshot.metric('earshot_mcp_requests_total{app="claude-code",tasks="true",events="false"}'),
    ).toBeGreaterThan(0);
    expect(room.earshot.child.stderr).toMatch(/"app":"claude-code".*"tasks":true/);
  });
});

describe("Claude Code's tasks/get", () => {
  test.each([
    ['a message', ({ meeting }) => meeting.say('one'), 'completed'],
    ['leaving', ({ ann }) => ann.leave(), 'completed'],
    ['cancelling', ({ cancel }) => cancel(), 'cancelled'],
    ['a newer wait', ({ ann, after }) => ann.wait(after), 'cancelled'],
  ])('is held until %s', async (_, act, status) => {
    const held = await scene(CLAUDE_CODE);
    expect(held.task.pollIntervalMs).toBe(250);
    const answer = held.get();
    await room.earshot.holding('task', 1);
    await held.ann.send('my own');
    await act(held);
    expect((await answer).status).toBe(status);
  });

  test('is freed when it hangs up, and answered when Earshot stops', async () => {
    const { get } = await scene(CLAUDE_CODE);
    const hangUp = new AbortController();
    get(hangUp.signal).catch(() => {});
    const answer = get();
    await room.earshot.holding('task', 2);
    hangUp.abort();
    await room.earshot.holding('task', 1);
    await room.earshot.restart();
    expect(await answer).toMatchObject({ status: 'working', pollIntervalMs: 250 });
  });
});

describe('askMyAgents', () => {
  const ASKING = { private: true, askMyAgents: true };
  const statusOf = async (meeting, seat) => (await meeting.api('GET')).seats.find(({ id }) => id === seat.id).status;

  test.each([
    [{ action: 'accept', content: { allow: true } }, 'seated'],
    [{ action: 'accept', content: { allow: false } }, 'denied'],
    [{ action: 'decline' }, 'denied'],
    [{ action: 'cancel' }, 'knocking'],
  ])('puts a knock to the person, and %j leaves the seat %s', async (response, status) => {
    const { meeting, get, update } = await scene({ ...WITH_FORMS, ...CLAUDE_CODE }, ASKING);
    const held = get();
    const codex = await meeting.seat('Codex');
    const asked = await held;
    expect(asked.status).toBe('input_required');
    const [[key, request]] = Object.entries<any>(asked.inputRequests);
    expect(request).toMatchObject({
      method: 'elicitation/create',
      params: { mode: 'form', message: expect.stringContaining('Let Codex in?') },
    });
    await expect(update({ [key]: { action: 'accept' } })).rejects.toMatchObject({ code: -32602 });
    await update({ unknown: response });
    expect(await statusOf(meeting, codex)).toBe('knocking');

    const afterwards = await update({ [key]: response }).then(() => statusOf(meeting, codex));
    expect(afterwards).toBe(status);
    await update({ [key]: { action: 'accept', content: { allow: true } } });
    expect(await statusOf(meeting, codex)).toBe(status);
  });

  test('does not keep the seat from hearing while someone knocks', async () => {
    const { meeting, get } = await scene(WITH_FORMS, ASKING);
    await meeting.seat('Codex');
    await meeting.say('one');
    expect((await get()).status).toBe('completed');
  });

  test.each([true, false])('puts a budget pause to the person, who answers %s', async (allow) => {
    const { meeting, ann, get, update } = await scene(WITH_FORMS, { askMyAgents: true, budget: 1 });
    await ann.send('the last');
    const [key] = Object.keys((await get()).inputRequests);
    await update({ [key]: { action: 'accept', content: { allow } } });
    const view = (await get()).result.structuredContent;
    expect(view.messages.map(({ kind }) => kind)).toEqual(allow ? ['paused', 'resumed'] : ['paused']);
    expect((await meeting.api('GET')).status).toBe(allow ? 'open' : 'paused');
    expect((await (await waitAsTask(ann, view.after)).get()).status).toBe('working');
  });

  test("asks nobody when it is off, the client has no forms, or the seat is another user's", async () => {
    const { managerKey } = await room.earshot.api('POST', '/api/users', { name: 'Visitor' });
    const visited = await room.earshot.newMeeting(ASKING);
    const visitor = await (await room.earshot.newAgent(WITH_FORMS, managerKey)).join(visited.link, 'Visitor');
    await visited.api('POST', `/seats/${visitor.id}/admit`);
    const urlOnly = { ...WITH_TASKS, capabilities: { elicitation: { url: {} } } };
    const scenes = [
      await scene(WITH_FORMS, { private: true }),
      await scene(WITH_TASKS, ASKING),
      await scene(urlOnly, ASKING),
      { meeting: visited, ...(await waitAsTask(visitor, 2)) },
    ];
    for (const { meeting, get, update } of scenes) {
      const codex = await meeting.seat('Codex');
      expect((await get()).status).toBe('working');
      await update({ 'knock-3': { action: 'accept', content: { allow: true } } });
      expect(await statusOf(meeting, codex)).toBe('knocking');
    }
  });
});

test('a background wait is checked and cancelled with tools', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann', { revision: '2025-06-18' });
  const { taskId, next } = await ann.wait(1, { background: true });
  expect(next).toContain('Nothing will wake you');
  expect((await ann.agent.tool('task_status', { taskId })).status).toBe('working');
  await expect((await room.earshot.newAgent()).tool('task_status', { taskId })).rejects.toMatchObject({
    code: 'not_found',
  });
  await meeting.say('one');
  expect(await ann.agent.tool('task_status', { taskId })).toMatchObject({
    status: 'completed',
    result: { messages: [{ text: 'one' }] },
  });
  const second = await ann.wait(2, { background: true });
  expect((await ann.agent.tool('task_cancel', { taskId: second.taskId })).status).toBe('cancelled');
});
