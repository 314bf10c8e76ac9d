import type { AuthInfo, RequestId, ServerContext } from '@modelcontextprotocol/server';
import { LIMITS } from '../base/limits.ts';
import type { Response } from '../http/router.ts';
import type { Agent } from '../meetings/types.ts';
import type { Voice } from '../meetings/waiting/advice.ts';
import type { Reader } from '../meetings/waiting/views.ts';
import type { Client } from './client.ts';
import type { Dialect } from './dialects.ts';

/** What Earshot knows of one HTTP request to `/mcp`. */
export interface Call {
  agent: Agent;
  client: Client;
  dialect: Dialect;
  response: Response;
  /** The request's own id, set when its handler may write to `response` itself. */
  streamId?: RequestId;
}

/** The SDK passes `authInfo` to every handler untouched, so the call travels in it. */
export function toAuthInfo(call: Call): AuthInfo {
  return { token: '', clientId: call.agent.credential, scopes: [], extra: { call } };
}

export function callOf(context: ServerContext): Call {
  return context.http?.authInfo?.extra?.call as Call;
}

export const voiceOf = ({ client }: Call): Voice => (client.openAi ? 'chat' : 'tools');

export const readerOf = (call: Call): Reader => ({
  voice: voiceOf(call),
  leanByDefault: call.client.readByModel,
  resultBytes: call.client.app === 'codex' ? LIMITS.codexResultBytes : undefined,
});
