import type { IncomingHttpHeaders } from 'node:http';
import { member } from '../client.ts';

const inBase64Form = (name: string): string => `=?base64?${Buffer.from(name).toString('base64')}?=`;
export const spells = (header: unknown, name: string): boolean =>
  (header === name && !name.startsWith('=?')) || header === inBase64Form(name);

/** The header that a draft-dialect client left out. The SDK refuses a request without it. */
export function supplyNameHeader(headers: IncomingHttpHeaders, body: unknown): void {
  const name = member(member(body, 'params'), 'name');
  const method = member(body, 'method');
  if (typeof name === 'string' && typeof method === 'string' && method.startsWith('events/'))
    headers['mcp-name'] ??= inBase64Form(name);
}

export const acceptsBoth = ({ accept = '' }: IncomingHttpHeaders): boolean =>
  accept.includes('application/json') && accept.includes('text/event-stream');

const ACCEPTS_JSON = /(^|[\s,])(\*|application)\/(\*|json)/i;

/**
 * The SDK refuses a 2025 request unless its Accept spells out both JSON and streams. This supplies that for a client
 * that takes JSON and says so in any other way, and returns whether it did.
 */
export function supplyAcceptHeader(headers: IncomingHttpHeaders): boolean {
  if (acceptsBoth(headers) || !ACCEPTS_JSON.test(headers.accept || '*/*')) return false;
  headers.accept = 'application/json, text/event-stream';
  return true;
}
