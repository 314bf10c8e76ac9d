import { isAssignmentTask, toReport } from '../../meetings/assignments/tasks.ts';
import { taskSchema } from '../../meetings/schemas.ts';
import { REPLACED } from '../../meetings/waiting/advice.ts';
import type { TaskState } from '../../meetings/waiting/tasks.ts';
import { readerOf } from '../call.ts';
import { type Topic, tool } from './definition.ts';

export function backgroundResult(
  task: Pick<TaskState, 'id' | 'status'> | TaskState,
): Record<string, unknown> & { next: string } {
  const { id: taskId, status } = task;
  if ('view' in task) return { taskId, status, result: task.view, next: task.view.next };
  if ('reason' in task)
    return { taskId, status, next: task.reason === 'replaced' ? REPLACED : 'This wait was cancelled.' };
  return { taskId, status, next: 'Nothing will wake you, so call task_status with this taskId between other work.' };
}

/** Tasks for clients that don't have the Tasks extension. */
export const backgroundTools: Topic = ({ tasks, assignmentTasks }) => ({
  task_status: tool({
    title: 'Check a task',
    description:
      'Check work that you assigned, or a background wait. Once it is over, "result" holds the result or the messages.',
    schema: taskSchema,
    readOnly: true,
    run: async ({ taskId }, call) =>
      isAssignmentTask(taskId)
        ? toReport(await assignmentTasks.check(call.agent, taskId, undefined, readerOf(call)))
        : backgroundResult(await tasks.check(call.agent, taskId)),
  }),
  task_cancel: tool({
    title: 'Cancel a task',
    description: 'Cancel work that you assigned, or stop a background wait. No message is lost.',
    schema: taskSchema,
    run: async ({ taskId }, call) =>
      isAssignmentTask(taskId)
        ? toReport(await assignmentTasks.cancel(call.agent, taskId, readerOf(call)))
        : backgroundResult(await tasks.cancel(call.agent, taskId)),
  }),
});
