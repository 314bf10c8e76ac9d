import assert from 'node:assert/strict';
import { Agent, TASKS } from '../../../../test/support/agent.ts';
import { assign, notes, work } from '../../../../test/support/work.ts';
import { textOf } from '../../listeners.ts';
import { assignAndComplete, assignmentAfter, type Calls, TEXT } from './world.ts';

const INITIALIZE = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
const WITH_FORMS = { extensions: [TASKS], capabilities: { elicitation: { form: {} } } };

export const CONVERSATION: Calls = {
  '`initialize`': ({ early: { agent } }) =>
    new Agent(agent.url, agent.key, { revision: '2025-06-18' }).rpc('initialize', INITIALIZE),
  '`tools/list`': ({ early }) => early.agent.rpc('tools/list'),
  '`events/list`': ({ early }) => early.agent.rpc('events/list'),
  '`meeting_list`': ({ early }) => early.agent.tool('meeting_list'),
  '`meeting_list`, the last page, with every seat unread': ({ standing, size }) =>
    standing.tool('meeting_list', { offset: Math.max(0, size.meetings - 200) }),
  '`meeting_create`': ({ early }) => early.agent.tool('meeting_create', { title: 'Plan' }),
  '`meeting_send`': ({ speaker }) => speaker.send(TEXT),
  '`meeting_send` with a mention': ({ speaker }) => speaker.send(textOf(400, '@Guest ')),
  '`meeting_send`, a quiet reply': ({ early, head }) => early.send(TEXT, { replyTo: head, quiet: true }),
  '`meeting_send` of 32 KiB': ({ speaker }) => speaker.send(textOf(32 * 1024)),
  '`meeting_send` that is held': async ({ early }) => assert((await early.send('Late', { after: 0 })).held),
  '`meeting_read` of one message': ({ early: { agent, id }, head }) =>
    agent.tool('meeting_read', { seat: id, message: head }),
  '`meeting_read`, a full view': ({ early }) => early.read(0),
  '`events/poll`, a full page': ({ early }) => early.poll(early.joined.cursor),
  "`events/poll` of a seat's doorbell": ({ early }) => early.poll(null, { name: 'meeting.unread' }),
  '`meeting_wait` for what is relevant': ({ early }) => early.wait(0, { only: 'relevant' }),
  '`meeting_join` with only `seat`, lean and then not': async ({ early: { agent, id } }) => {
    for (const lean of [true, false]) await agent.tool('meeting_join', { seat: id, lean });
  },
  '`meeting_leave` with a summary, then `meeting_join`': async ({ early: { agent, id }, link }) => {
    await agent.tool('meeting_leave', { seat: id, summary: TEXT });
    await agent.join(link, 'Early', { seat: id });
  },
  '`meeting_leave` that closes a new meeting': async ({ early: { agent } }, timed) => {
    const seat = await agent.join((await agent.tool('meeting_create', { title: 'Plan' })).link, 'Early');
    await timed(() => agent.tool('meeting_leave', { seat: seat.id, summary: TEXT, close: true }));
  },
  '`meeting_send` that waits, until another seat has answered': async ({ early, speaker, latestSeq }, timed) => {
    const after = await latestSeq();
    const answering = speaker.wait(after).then(() => speaker.send(TEXT));
    await timed(() => early.send(TEXT, { after, wait: true }));
    await answering;
  },
};

export const WORK: Calls = {
  '`meeting_notes`, reading and replacing 4 KB': async ({ early }) => {
    const { version } = await notes(early);
    await notes(early, { version, text: textOf(4000, `${version} `) });
  },
  '`meeting_notes`, appending': ({ early }) => notes(early, { append: String(performance.now()) }),
  'assign, claim, checkpoint, complete': assignAndComplete,
  'ask, answer, release, claim, fail': async (world, timed) => {
    const { early, speaker } = world;
    const { assignment } = await assignmentAfter(world, 'claim');
    await timed(async () => {
      await work(early, assignment, 'ask', TEXT);
      await work(speaker, assignment, 'answer', TEXT);
      for (const action of ['release', 'claim', 'fail']) await work(early, assignment, action, TEXT);
    });
  },
  '`task_status` and `task_cancel` of an assignment': async (world, timed) => {
    const { taskId } = await assignmentAfter(world, 'claim');
    await timed(async () => {
      for (const tool of ['task_status', 'task_cancel']) await world.speaker.agent.tool(tool, { taskId });
    });
  },
  "an assignment's `tasks/get`, `tasks/update` and `tasks/cancel`": async ({ speaker, early }, timed) => {
    const asker = speaker.as(WITH_FORMS);
    const { taskId } = await assign(asker, 'Add the index', { wait: true });
    const { assignment } = await speaker.agent.tool('task_status', { taskId });
    for (const action of ['claim', 'ask']) await work(early, assignment, action, TEXT);
    await timed(async () => {
      const [form] = Object.keys((await asker.agent.rpc('tasks/get', { taskId })).inputRequests);
      const inputResponses = { [form!]: { action: 'accept', content: { answer: TEXT } } };
      await asker.agent.rpc('tasks/update', { taskId, inputResponses });
      await asker.agent.rpc('tasks/cancel', { taskId });
    });
  },
};
