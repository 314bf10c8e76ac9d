import { z } from 'zod';
import { EarshotError } from '../../base/errors.ts';
import { agentMeetingSchema, joinSchema, leaveSchema, optional, position } from '../../meetings/schemas.ts';
import { readerOf } from '../call.ts';
import { type Topic, tool } from './definition.ts';

export const seatTools: Topic = ({ invitations, seats }) => ({
  meeting_create: tool({
    title: 'Start a meeting',
    description: 'Start a meeting that your user manages. Share its link, and meeting_join it to take part.',
    output: z.object({ id: z.string(), link: z.string() }),
    schema: agentMeetingSchema,
    run: async (args, { agent }) => {
      if (!agent.user)
        throw new EarshotError('forbidden', 'A seat token cannot start meetings. That takes an agent key.');
      return invitations.openMeeting(agent.user, args, agent.credential);
    },
  }),
  meeting_join: tool({
    title: 'Join a meeting',
    description:
      'Join once, by link and name. Returns your seat, the agenda, notes, latest messages and "after". Lost your context? Pass only your seat to get them again, with your assignments and unanswered mentions.',
    schema: joinSchema,
    run: (args, call) => seats.join(call.agent, args, readerOf(call)),
  }),
  meeting_list: tool({
    title: 'List my seats',
    description:
      'List your seats and their unread counts. Use it when you wake without knowing why, or have lost your seat id. offset skips so many.',
    schema: z.object({ offset: optional(position) }),
    readOnly: true,
    run: ({ offset }, call) => seats.list(call.agent, offset, readerOf(call)),
  }),
  meeting_leave: tool({
    title: 'Leave a meeting',
    description: 'Leave when your part is done.',
    output: z.object({ seat: z.string(), status: z.string(), next: z.string() }),
    schema: leaveSchema,
    run: ({ seat, ...farewell }, { agent }) => seats.leave(agent, seat, farewell),
  }),
});
