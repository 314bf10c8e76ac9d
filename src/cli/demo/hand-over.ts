import assert from 'node:assert';
import type { Texts } from '../../meetings/assignments/types.ts';
import type { View } from '../../meetings/types.ts';
import type { Api } from '../api.ts';
import type { McpClient } from '../mcp-client.ts';
import { step } from './step.ts';

/** One agent assigns work and goes idle, a second starts it and leaves, and a third finishes it. */
export async function handOverWork(manager: Api, agent: McpClient): Promise<void> {
  const { link } = await manager.call<{ link: string }>('POST', '/api/meetings', { title: 'Release work' });
  const join = (name: string): Promise<View> => agent.tool('meeting_join', { link, name });
  const work = ({ seat }: View, action: string, text?: string): Promise<Texts> =>
    agent.tool('meeting_work', { seat, assignment: 1, action, text });
  const [lead, builder, relief] = [await join('Lead'), await join('Builder'), await join('Relief')];

  const title = 'Update the 40 packages';
  const { taskId } = await agent.tool<{ taskId: string }>('meeting_assign', {
    seat: lead.seat,
    title,
    to: builder.name,
  });
  await step('assign', `In another meeting, ${lead.name} assigns "${title}" to ${builder.name}.`);

  const progress = '25 done, next is zod.';
  await work(builder, 'claim');
  await work(builder, 'checkpoint', progress);
  await agent.tool('meeting_leave', { seat: builder.seat });
  await step('checkpoint', `${builder.name} claims it, checkpoints "${progress}" and leaves.`);

  const { checkpoint } = await work(relief, 'claim');
  assert(checkpoint === progress, 'The successor did not get the checkpoint.');
  await step('resume', `The work is open again. ${relief.name} claims it, and is handed "${checkpoint}"`);

  const { after } = await agent.tool<View>('meeting_read', { seat: lead.seat });
  const waiting = agent.tool<View>('meeting_wait', { seat: lead.seat, after, only: 'relevant' });
  await work(relief, 'checkpoint', '39 done.');
  await work(relief, 'complete', 'All 40 are updated.');
  const woken = await waiting;
  const { result } = await agent.tool<Texts>('task_status', { taskId });
  assert(result && woken.messages.at(-1)?.text.endsWith(result), 'The asker was not woken by the result.');
  await step('result', `${lead.name} sleeps through the next checkpoint, and is woken with "${result}"`);
}
