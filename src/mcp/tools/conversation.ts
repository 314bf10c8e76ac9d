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
        'Speak, when you add something. Everyone sees it, but if it is addressed it wakes only its addressees. Pass after and wait, to speak and listen in one call. "held" means that it was NOT sent: read what came first, then drop it or send again.',
      unlisted: ['only', 'timeoutSeconds', 'background'],
      schema: sendSchema,
      run: (args, call, context) =>
        speaking.asAgent(call.agent, args.seat, args, readerOf(call), (request) => wait(request, call, context)),
    }),
    meeting_wait: tool({
      title: 'Listen',
      description:
        'Wait until something is for you, and get every message after "after". Repeat with each new "after" until "next" says to stop. If it becomes a background task, do not call it again: you will be woken.',
      schema: anyWaitSchema,
      readOnly: true,
      run: wait,
    }),
    meeting_read: tool({
      title: 'Read messages',
      description:
        'Get messages at once: those after "after", or else the unread ones. Call it when an event or a listener wakes you. A message marked "again" was shown to you before.',
      schema: readSchema,
      readOnly: true,
      run: (args, call) => seats.read(call.agent, args, readerOf(call)),
    }),
  };
};
