import { type CallToolResult, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { Log } from '../base/log.ts';
import { explain } from '../redis/failures.ts';
import { type Dialect, ERROR_KINDS } from './dialects.ts';

export function toolResult(value: object): CallToolResult {
  return {
    content: [{ type: 'text', text: JSON.stringify(value) }],
    structuredContent: value as Record<string, unknown>,
  };
}

/** Text alone, because some clients show a model the structured content and nothing else. */
export function toolFailure(thrown: unknown, log: Log): CallToolResult {
  return { isError: true, content: [{ type: 'text', text: JSON.stringify(explain(thrown, log)) }] };
}

/** A failure outside a tool. With a dialect, it takes the codes that Events defines. */
export function toProtocolError(thrown: unknown, log: Log, dialect?: Dialect): ProtocolError {
  if (thrown instanceof ProtocolError) return thrown;
  const { code, message, details } = explain(thrown, log);
  const kind = details?.kind ? 'NotFound' : ERROR_KINDS[code];
  if (dialect && kind) return new ProtocolError(dialect.codes[kind], message, details);
  const ours = code === 'internal' || code === 'unavailable';
  const wireCode = ours ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams;
  return Object.assign(new ProtocolError(wireCode, message, details), { cause: thrown });
}
