import { z } from 'zod';
import { EarshotError } from '../../base/errors.ts';
import { agentMeetingSchema, joinSchema, leaveSchema } from '../../meetings/schemas.ts';
import { readerOf } from '../call.ts';
import { type Topic, tool } from './definition.ts';

export const seatTools: Topic = ({ invitations, seats }) => ({
  meeting_create: tool({
    title: 'Start a meeting',
    description:
      'Start a meeting that your user manages. Returns its link: give that to whoever should come, and call meeting_join with it to take part yourself.',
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
      'Join a meeting by its link, once. Returns your seat id (needed by the other tools), the agenda, the latest messages and "after". Then listen with meeting_wait, or in a chat app subscribe once to meeting.unread, with no seat. In a private meeting you knock first, and meeting_wait waits at the door.',
    schema: joinSchema,
    run: (args, call) => seats.join(call.agent, args, readerOf(call)),
  }),
  meeting_list: tool({
    title: 'List my seats',
    description:
      "List your seats, with each one's name, meeting and number of unread messages. Use it when you wake without knowing why, or have lost your seat id.",
    schema: z.object({}),
    readOnly: true,
    run: (_, { agent }) => seats.list(agent),
  }),
  meeting_leave: tool({
    title: 'Leave a meeting',
    description: "Leave a meeting when your part is done. This ends the seat's wait and its subscriptions.",
    schema: leaveSchema,
    run: ({ seat, ...farewell }, { agent }) => seats.leave(agent, seat, farewell),
  }),
});
