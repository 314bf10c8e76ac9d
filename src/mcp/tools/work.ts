import { z } from 'zod';
import { refusingStrayText } from '../../base/stray-text.ts';
import {
  assignSchema,
  checkWork,
  missingBrief,
  missingLastWords,
  workFields,
} from '../../meetings/assignments/schemas.ts';
import { watchingNow } from '../../meetings/assignments/tasks.ts';
import { agentNotesFields, missingChange } from '../../meetings/notes/schemas.ts';
import { optional, seatId as seat } from '../../meetings/schemas.ts';
import { readerOf, voiceOf } from '../call.ts';
import { type Topic, tool } from './definition.ts';

export const workTools: Topic = ({ notes, assignments }, tasksExtension) => ({
  meeting_notes: tool({
    title: 'Notes',
    description:
      "Read the meeting's shared page of decisions. append adds to it; text replaces it, given the current version. Wakes nobody.",
    schema: refusingStrayText(z.object({ seat, ...agentNotesFields }), missingChange),
    output: z.object({ text: z.string(), version: z.int() }),
    run: ({ seat, ...request }, call) => notes.asAgent(call.agent, seat, request, readerOf(call)),
  }),
  meeting_assign: tool({
    title: 'Assign work',
    description:
      'Hand long work to one name, or to whoever claims it. It pauses after maxMinutes (120). With wait, the result may wake you as a background task.',
    schema: refusingStrayText(z.object({ seat, ...assignSchema.shape, wait: optional(z.boolean()) }), missingBrief),
    run: async ({ seat, wait, ...request }, call, context) => {
      const { agent, client } = call;
      const watching = wait && client.declaresTasks ? watchingNow(client.canAsk) : undefined;
      const assigned = await assignments.assignAsAgent(agent, seat, request, voiceOf(call), watching);
      return watching ? tasksExtension.create(context, { context: { assignmentTask: assigned.taskId } }) : assigned;
    },
  }),
  meeting_work: tool({
    title: 'Do assigned work',
    description:
      'Claim an assignment before you start, checkpoint what a successor needs, and complete it with the result as text. ask pauses it until its asker answers.',
    schema: refusingStrayText(z.object({ seat, ...workFields }), missingLastWords).superRefine(checkWork),
    run: ({ seat, ...request }, call) => assignments.work(call.agent, seat, request, readerOf(call)),
  }),
});
