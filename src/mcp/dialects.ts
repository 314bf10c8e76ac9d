import type { ErrorCode } from '../base/errors.ts';
import type { Wire } from '../events/subscriptions/types.ts';
import type { Client } from './client.ts';

type ErrorKind = 'NotFound' | 'Forbidden' | 'ResourceExhausted' | 'Unsupported' | 'CallbackEndpointError';

export interface Dialect {
  codes: Record<ErrorKind, number>;
  needsNameHeader: boolean;
  /** Whether unsubscribing from nothing is an error. */
  strictUnsubscribe: boolean;
  /** Whether `eventId` repeats `webhook-id`. */
  equalIds: boolean;
  /** Whether `gap` and `terminated` are sent. */
  notices: boolean;
}

/** Every difference between the final Events specification and the draft that ChatGPT speaks. */
const DIALECTS = {
  final: {
    codes: {
      NotFound: -32023,
      Forbidden: -32024,
      ResourceExhausted: -32025,
      Unsupported: -32026,
      CallbackEndpointError: -32027,
    },
    needsNameHeader: true,
    strictUnsubscribe: true,
    equalIds: false,
    notices: true,
  },
  draft: {
    codes: {
      NotFound: -32011,
      Forbidden: -32012,
      ResourceExhausted: -32013,
      Unsupported: -32014,
      CallbackEndpointError: -32015,
    },
    needsNameHeader: false,
    strictUnsubscribe: false,
    equalIds: true,
    notices: false,
  },
} satisfies Record<string, Dialect>;

export function dialectOf(client: Client, hasNameHeader: boolean): Dialect {
  if (client.declaresEvents) return DIALECTS.final;
  const speaksDraft = client.openAi || client.app === 'openclaw';
  return speaksDraft || !client.modern || !hasNameHeader ? DIALECTS.draft : DIALECTS.final;
}

export function wireFor(dialect: Dialect, client: Client): Wire {
  return {
    // Releases of these two refuse a delivery whose ids differ.
    equalIds: dialect.equalIds || client.app === 'ai-sdk' || client.app === 'tanstack-ai-mcp',
    terminatedCode: dialect.notices ? dialect.codes.Forbidden : undefined,
  };
}

/** A seat that is not the caller's is Forbidden, whether or not it exists. */
export const ERROR_KINDS: Partial<Record<ErrorCode, ErrorKind>> = {
  not_found: 'Forbidden',
  unauthorized: 'Forbidden',
  forbidden: 'Forbidden',
  not_seated: 'Forbidden',
  meeting_closed: 'Forbidden',
  limit_reached: 'ResourceExhausted',
  rate_limited: 'ResourceExhausted',
  unsupported: 'Unsupported',
  callback_failed: 'CallbackEndpointError',
};
