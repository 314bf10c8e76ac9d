import { taskSchema } from '../../meetings/schemas.ts';
import { REPLACED } from '../../meetings/waiting/advice.ts';
import type { TaskState } from '../../meetings/waiting/tasks.ts';
import { type Topic, tool } from './definition.ts';

export function backgroundResult(task: Pick<TaskState, 'id' | 'status'> | TaskState): object {
  const { id: taskId, status } = task;
  if ('view' in task) return { taskId, status, result: task.view, next: task.view.next };
  if ('reason' in task)
    return { taskId, status, next: task.reason === 'replaced' ? REPLACED : 'This wait was cancelled.' };
  return { taskId, status, next: 'Nothing will wake you, so call task_status with this taskId between other work.' };
}

/** Tasks for clients that don't have the Tasks extension. */
export const backgroundTools: Topic = ({ tasks }) => ({
  task_status: tool({
    title: 'Check a background wait',
    description:
      'Check a wait that you started with meeting_wait and "background". Once someone has spoken, "result" holds the messages.',
    schema: taskSchema,
    readOnly: true,
    run: async ({ taskId }, { agent }) => backgroundResult(await tasks.check(agent, taskId)),
  }),
  task_cancel: tool({
    title: 'Stop a background wait',
    description: 'Stop a wait that you started with meeting_wait and "background". No message is lost.',
    schema: taskSchema,
    run: async ({ taskId }, { agent }) => backgroundResult(await tasks.cancel(agent, taskId)),
  }),
});
