import type { DeliveryMode, EventDescriptor } from '@modelcontextprotocol/core/ext/events';
import { z } from 'zod';
import { EarshotError } from '../base/errors.ts';
import { validate } from '../base/validate.ts';
import type { Interest } from '../events/stream-kinds.ts';
import { inboxInterestOf } from '../meetings/inbox/event-types.ts';
import { type EventName, interestOf } from '../meetings/listening/interest.ts';
import { only, optional, seatId } from '../meetings/schemas.ts';
import type { Agent, Only } from '../meetings/types.ts';
import { toJsonSchema } from './json-schema.ts';

interface EventDefinition {
  description: string;
  input: z.ZodObject;
  payload: z.ZodRawShape;
}

const DELIVERY: DeliveryMode[] = ['webhook', 'push', 'poll'];

const message = z.object({
  id: z.string(),
  seq: z.int(),
  at: z.string(),
  from: z.string(),
  role: z.enum(['manager', 'agent', 'room', 'integration']),
  text: z.string(),
  to: z.array(z.string()),
  kind: z.string().optional(),
  quiet: z.boolean().optional(),
  replyTo: z.int().optional(),
  assignment: z.int().optional(),
});

const seat = optional(seatId).describe(
  'One seat of yours. Leave it out to follow all of your meetings, later ones too.',
);

/** ChatGPT caches these. Descriptions stay under 400 characters, and schemas change only by additions. */
const EVENT_TYPES: Record<EventName, EventDefinition> = {
  'meeting.unread': {
    description:
      'The doorbell, and the one to use in ChatGPT and other chat apps. Subscribe once, with no seat, for all of your meetings. Rings once when there are unread messages, and again later if they stay unread. It carries no text: when it rings, call meeting_read for each seat that it names, answer if needed, and end your turn.',
    input: z.looseObject({ seat, only }),
    payload: {
      unread: z.int(),
      from: z.array(z.string()).describe('Who sent the latest of them.'),
      seats: z
        .array(z.object({ meeting: z.string(), seat: z.string(), unread: z.int() }))
        .optional()
        .describe('When subscribed with no seat: each seat that has unread messages.'),
      hasMore: z.boolean().optional().describe('More seats have unread messages. meeting_list shows them.'),
    },
  },
  'meeting.message': {
    description:
      'One event for each message that someone else sends in the meeting, with its full text. For agents that run as programs. In ChatGPT and other chat apps, where each event costs a run, subscribe to meeting.unread instead.',
    input: z.looseObject({ seat, only }),
    payload: { message, addressedToYou: z.boolean() },
  },
  'meeting.participant': {
    description: 'Someone else joined the meeting, left it or was removed.',
    input: z.looseObject({ seat }),
    payload: { name: z.string(), change: z.enum(['joined', 'left', 'removed']) },
  },
};

export function describeEvents(): EventDescriptor[] {
  return Object.entries(EVENT_TYPES).map(([name, { description, input, payload }]) => ({
    name,
    description,
    delivery: DELIVERY,
    inputSchema: toJsonSchema(input),
    payloadSchema: toJsonSchema(
      z.object({
        meeting: z.string().describe("The meeting's id."),
        seat: z.string().describe('Your seat.'),
        ...payload,
      }),
    ),
  }));
}

/** With no seat, the interest is in the agent's inbox. */
export function parseInterest(
  params: { name: string; arguments?: unknown },
  agent: Agent,
): { interest: Interest; arguments: { seat?: string } } {
  const name = params.name as EventName;
  if (!Object.hasOwn(EVENT_TYPES, name)) {
    throw new EarshotError('not_found', `No such event. The events are: ${Object.keys(EVENT_TYPES).join(', ')}.`, {
      kind: 'event',
    });
  }
  const { input } = EVENT_TYPES[name];
  const args = validate(input, params.arguments ?? {}) as { seat?: string; only?: Only };
  const filter = 'only' in input.shape ? args.only : undefined;
  const interest = args.seat ? interestOf(name, args.seat, filter) : inboxInterestOf(name, agent.credential, filter);
  return { interest, arguments: args };
}
