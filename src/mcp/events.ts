import {
  EVENTS_EXTENSION_ID,
  ListEventsRequestParamsSchema,
  PollEventsRequestParamsSchema,
  StreamEventsRequestParamsSchema,
  SubscribeEventsRequestParamsSchema,
  UnsubscribeEventsRequestParamsSchema,
  WebhookDeliverySchema,
} from '@modelcontextprotocol/core/ext/events';
import type { ServerExtension, ServerExtensionContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { EarshotError } from '../base/errors.ts';
import { clamp } from '../base/time.ts';
import { ignoring, Refused } from '../events/refusals.ts';
import { LONGEST_HEARTBEAT_MS } from '../events/subscriptions/following.ts';
import type { Services } from '../http/services.ts';
import { ignoring as ignoringSeats } from '../meetings/refusals.ts';
import { type Call, callOf } from './call.ts';
import { wireFor } from './dialects.ts';
import { toProtocolError } from './errors.ts';
import { EventStream } from './event-stream.ts';
import { describeEvents, parseInterest } from './event-types.ts';

type Result = Record<string, unknown>;

const NEXT_POLL_MS = 2000;
const USUAL_MAX_EVENTS = 100;
const SHORTEST_HEARTBEAT_MS = 250;

// Looser than the SDK's: a suggestion is clamped and never refused, an option may be null, another mode is Unsupported.
const suggestedMs = z.number().transform(Math.round).nullish();
const maxAgeMs = z.number().min(0).nullish();
const listSchema = ListEventsRequestParamsSchema.extend({ cursor: z.string().nullish() });
const pollSchema = PollEventsRequestParamsSchema.extend({ maxAgeMs, maxEvents: z.int().min(1).nullish() });
const streamSchema = StreamEventsRequestParamsSchema.extend({ maxAgeMs, heartbeatMs: suggestedMs });
const subscribeSchema = SubscribeEventsRequestParamsSchema.extend({
  delivery: WebhookDeliverySchema.extend({ mode: z.string() }),
  maxAgeMs,
  ttlMs: suggestedMs,
});

/** MCP Events, in both dialects, on the SDK's wire schemas. */
export class EventsExtension implements ServerExtension {
  readonly id = EVENTS_EXTENSION_ID;
  private readonly events = describeEvents();

  constructor(private readonly services: Services) {}

  setup(server: ServerExtensionContext): void {
    const serve = <Schema extends z.ZodType>(
      method: string,
      params: Schema,
      handler: (params: z.output<Schema>, call: Call) => Promise<Result>,
    ): void =>
      server.setRequestHandler(method, { params }, (parsed, context) => {
        const call = callOf(context);
        return handler(parsed as z.output<Schema>, call).catch((error) =>
          Promise.reject(toProtocolError(error, this.services.log, call.dialect)),
        );
      });
    serve('events/list', listSchema, (params) => this.list(params));
    serve('events/subscribe', subscribeSchema, (params, call) => this.subscribe(params, call));
    serve('events/unsubscribe', UnsubscribeEventsRequestParamsSchema, (params, call) => this.unsubscribe(params, call));
    serve('events/poll', pollSchema, (params, call) => this.poll(params, call));
    serve('events/stream', streamSchema, (params, call) => this.stream(params, call));
  }

  private async list({ cursor }: z.output<typeof listSchema>): Promise<Result> {
    if (cursor) throw new EarshotError('invalid_argument', 'The list of events has one page: leave the cursor out.');
    return { events: this.events };
  }

  /** What a request wants to follow. If that is the agent's inbox, it is opened first. */
  private async toFollow(...request: Parameters<typeof parseInterest>): Promise<ReturnType<typeof parseInterest>> {
    const parsed = parseInterest(...request);
    if (!parsed.arguments.seat) await this.services.inboxes.open(request[1]);
    return parsed;
  }

  private async subscribe(params: z.output<typeof subscribeSchema>, { agent, client, dialect }: Call): Promise<Result> {
    const { cursor, maxAgeMs, ttlMs, delivery } = params;
    if (delivery.mode !== 'webhook') {
      throw new EarshotError('unsupported', 'events/subscribe is for webhooks. Use events/stream or events/poll.', {
        feature: 'deliveryMode',
        value: delivery.mode,
      });
    }
    const key = { url: delivery.url, ...(await this.toFollow(params, agent)) };
    const request = { secret: delivery.secret, cursor, maxAgeMs, ttlMs, wire: wireFor(dialect, client), ...key };
    return { ...(await this.services.subscriptions.subscribe(agent, request)) };
  }

  private async unsubscribe(
    params: z.output<typeof UnsubscribeEventsRequestParamsSchema>,
    { agent, dialect }: Call,
  ): Promise<Result> {
    const unsubscribe = async (): Promise<void> =>
      this.services.subscriptions.unsubscribe(agent, { ...parseInterest(params, agent), url: params.delivery.url });
    // A malformed seat id names no subscription either.
    const ending = unsubscribe().catch((error) => {
      ignoringSeats('no_seat')(error);
      throw new Refused('no_subscription');
    });
    await (dialect.strictUnsubscribe ? ending : ending.catch(ignoring('no_subscription')));
    return {};
  }

  private async poll(params: z.output<typeof pollSchema>, { agent }: Call): Promise<Result> {
    const { following } = this.services;
    const { interest } = await this.toFollow(params, agent);
    const polled = await following.poll(agent.credential, interest, params, params.maxEvents ?? USUAL_MAX_EVENTS);
    return { ...polled, events: polled.events.map((event) => JSON.parse(event)), nextPollMs: NEXT_POLL_MS };
  }

  private async stream(
    params: z.output<typeof streamSchema>,
    { agent, dialect, response, streamId }: Call,
  ): Promise<Result> {
    const { following, held } = this.services;
    const { interest } = await this.toFollow(params, agent);
    if (streamId === undefined)
      throw new EarshotError('invalid_argument', 'events/stream needs a request of its own, not a batch.');
    const heartbeatMs = clamp(params.heartbeatMs ?? LONGEST_HEARTBEAT_MS, SHORTEST_HEARTBEAT_MS, LONGEST_HEARTBEAT_MS);
    const release = held.hold(response);
    const stream = new EventStream(response, release, streamId, heartbeatMs);
    const reason = await following.push(agent.credential, {
      interest,
      start: params,
      heartbeatMs,
      sink: stream,
      release,
    });
    if (reason && dialect.notices) await stream.terminate(dialect.codes.Forbidden, reason);
    return { _meta: stream.meta };
  }
}
