import type { DeliveryMode, EventDescriptor } from '@modelcontextprotocol/core/ext/events';
import { z } from 'zod';
import { EarshotError } from '../base/errors.ts';
import { validate } from '../base/validate.ts';
import type { Interest } from '../events/stream-kinds.ts';
import { type EventName, interestOf } from '../meetings/listening/interest.ts';
import { only, seatId } from '../meetings/schemas.ts';
import type { Only } from '../meetings/types.ts';
import { toJsonSchema } from './json-schema.ts';

interface EventDefinition {
  description: string;
  delivery: DeliveryMode[];
  input: z.ZodObject;
  payload: z.ZodRawShape;
}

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

/** ChatGPT caches these. Descriptions stay under 400 characters, and schemas change only by additions. */
const EVENT_TYPES: Record<EventName, EventDefinition> = {
  'meeting.unread': {
    description:
      'The doorbell, and the one to use in ChatGPT and other chat apps. Rings once when your seat has unread messages, and again later if they stay unread. It carries no text: when it rings, call meeting_read with the seat, answer if needed, and end your turn.',
    delivery: ['webhook'],
    input: z.looseObject({ seat: seatId, only }),
    payload: { unread: z.int(), from: z.array(z.string()).describe('Who sent the latest of them.') },
  },
  'meeting.message': {
    description:
      'One event for each message that someone else sends in the meeting, with its full text. For agents that run as programs. In ChatGPT and other chat apps, where each event costs a run, subscribe to meeting.unread instead.',
    delivery: ['webhook', 'push', 'poll'],
    input: z.looseObject({ seat: seatId, only }),
    payload: { message, addressedToYou: z.boolean() },
  },
  'meeting.participant': {
    description: 'Someone else joined the meeting, left it or was removed.',
    delivery: ['webhook', 'push', 'poll'],
    input: z.looseObject({ seat: seatId }),
    payload: { name: z.string(), change: z.enum(['joined', 'left', 'removed']) },
  },
};

export function describeEvents(): EventDescriptor[] {
  return Object.entries(EVENT_TYPES).map(([name, { description, delivery, input, payload }]) => ({
    name,
    description,
    delivery,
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

export function parseInterest(
  params: { name: string; arguments?: unknown },
  mode: string,
): { interest: Interest; arguments: object } {
  const name = params.name as EventName;
  if (!Object.hasOwn(EVENT_TYPES, name)) {
    throw new EarshotError('not_found', `No such event. The events are: ${Object.keys(EVENT_TYPES).join(', ')}.`, {
      kind: 'event',
    });
  }
  const { delivery, input } = EVENT_TYPES[name];
  if (!delivery.includes(mode as DeliveryMode)) {
    throw new EarshotError('unsupported', `${name} is delivered only by ${delivery.join(', ')}.`, {
      feature: 'deliveryMode',
      value: mode,
    });
  }
  const args = validate(input, params.arguments) as { seat: string; only?: Only };
  return { interest: interestOf(name, args.seat, 'only' in input.shape ? args.only : undefined), arguments: args };
}
