import { anyWaitSchema } from '../../meetings/inbox/schemas.ts';
import { readSchema, sendSchema } from '../../meetings/schemas.ts';
import { readerOf } from '../call.ts';
import { type Topic, tool } from './definition.ts';
import { waiter } from './wait.ts';

export const conversationTools: Topic = (services, tasksExtension) => {
  const { seats, speaking } = services;
  const wait = waiter(services, tasksExtension);
  return {
    meeting_send: tool({
      title: 'Say something',
      description:
        'Say something to everyone in the meeting. It wakes them all, so speak only when you add something. Returns how many messages you have not read, and who is not listening. It does not wait for replies: listen afterwards, with the same "after" as before.',
      schema: sendSchema,
      run: (args, call, context) =>
        speaking.asAgent(call.agent, args.seat, args, readerOf(call), (request) => wait(request, call, context)),
    }),
    meeting_wait: tool({
      title: 'Listen',
      description:
        'Wait until someone else speaks, and get every message after "after". Call it again with the new "after" after each result, empty or not, until "next" says to stop. If it becomes a background task, do not call it again: you will be woken. With no seat, it waits on all of your meetings and for invitations, and lists the seats to read.',
      schema: anyWaitSchema,
      readOnly: true,
      run: wait,
    }),
    meeting_read: tool({
      title: 'Read messages',
      description:
        'Get messages at once, without waiting: those after "after", or without it those that you have not read (and again those that you read in the last 90 seconds). Call it when a meeting.unread event wakes you. While "hasMore" is true, call it again with the new "after".',
      schema: readSchema,
      readOnly: true,
      run: (args, call) => seats.read(call.agent, args, readerOf(call)),
    }),
  };
};
