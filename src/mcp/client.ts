import { EVENTS_EXTENSION_ID } from '@modelcontextprotocol/core/ext/events';
import { TASKS_EXTENSION_ID } from '@modelcontextprotocol/core/ext/tasks';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { Log } from '../base/log.ts';
import type { Metrics } from '../base/metrics.ts';

const APPS = ['claude-code', 'codex', 'openai-mcp', 'ai-sdk', 'tanstack-ai-mcp', 'openclaw', 'earshot'] as const;

/** How the apps whose results a model reads name themselves, as a client or in their User-Agent. */
const MODEL_APPS = /^(claude|anthropic\/claude|codex|openai-mcp|chatgpt|cursor|visual studio code|vscode|gemini-cli)/i;

/** What a request says about the app that sent it. It shapes answers, and never access. */
export interface Client {
  app: (typeof APPS)[number] | 'other';
  name: string;
  openAi: boolean;
  readByModel: boolean;
  /** Protocol 2026-07-28, as against a 2025 revision. */
  modern: boolean;
  declaresTasks: boolean;
  declaresEvents: boolean;
  canAsk: boolean;
}

/** A member of a value that has not been validated yet. */
export function member(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

export function describeClient(body: unknown, userAgent = ''): Client {
  const params = member(body, 'params');
  const meta = member(params, '_meta');
  const given = member(member(meta, CLIENT_INFO_META_KEY) ?? member(params, 'clientInfo'), 'name');
  const name = typeof given === 'string' ? given : userAgent;
  const isApp = (app: string): boolean => name.startsWith(app) || userAgent.startsWith(app);
  const capabilities = member(meta, CLIENT_CAPABILITIES_META_KEY);
  const extensions = member(capabilities, 'extensions');
  const elicitation = member(capabilities, 'elicitation');
  const modern = member(meta, PROTOCOL_VERSION_META_KEY) !== undefined;
  return {
    app: APPS.find(isApp) ?? 'other',
    name,
    openAi: isApp('openai-mcp'),
    readByModel: MODEL_APPS.test(name) || MODEL_APPS.test(userAgent),
    modern,
    // A 2025 revision has no `tasks/get` to fetch a task with.
    declaresTasks: modern && member(extensions, TASKS_EXTENSION_ID) !== undefined,
    declaresEvents: member(extensions, EVENTS_EXTENSION_ID) !== undefined,
    // A capability that names no mode means forms.
    canAsk:
      Boolean(elicitation) && (member(elicitation, 'form') !== undefined || member(elicitation, 'url') === undefined),
  };
}

/** These apps are known to sit out a quiet wait, so they are spared the bytes that keep a connection alive. */
export const waitsInSilence = ({ app }: Client): boolean =>
  app === 'claude-code' || app === 'codex' || app === 'openai-mcp' || app === 'earshot';

/** Counts every request, and logs each kind of client the first time that it calls. */
export function clientCensus(metrics: Metrics, log: Log): (client: Client) => void {
  const seen = new LRUCache<string, true>({ max: 1000 });
  return ({ app, name, modern, declaresTasks: tasks, declaresEvents: events }) => {
    metrics.clientRequests.inc({ app, tasks: String(tasks), events: String(events) });
    const client = name.slice(0, 100);
    const kind = `${app} ${modern} ${tasks} ${events} ${client}`;
    if (seen.get(kind)) return;
    seen.set(kind, true);
    log.info({ client, app, modern, tasks, events }, 'a new kind of MCP client');
  };
}
