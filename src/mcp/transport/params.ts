import type { IncomingMessage } from 'node:http';
import { jsonIn } from '../../http/body.ts';
import { member } from '../client.ts';

/** The methods that can be held for long, with the parameters that Earshot or the SDK reads. */
const USED_PARAMS = new Map<unknown, string[]>([
  ['tools/call', ['name', 'arguments', 'task', 'inputResponses', 'requestState', '_meta']],
  ['tasks/get', ['taskId', '_meta']],
  ['events/stream', ['name', 'arguments', 'cursor', 'maxAgeMs', 'heartbeatMs', '_meta']],
]);

const isUsedMeta = (name: string): boolean => name === 'progressToken' || name.startsWith('io.modelcontextprotocol/');

function keepOnly(value: unknown, isUsed: (name: string) => boolean): void {
  if (typeof value !== 'object' || Array.isArray(value)) return;
  for (const name in value) if (!isUsed(name)) delete (value as Record<string, unknown>)[name];
}

/** Drops what nothing reads, in place, because the SDK keeps a request's parameters until it is answered. */
export function dropUnusedParams(message: unknown): void {
  const used = USED_PARAMS.get(member(message, 'method'));
  if (!used) return;
  const params = member(message, 'params');
  keepOnly(params, (name) => used.includes(name));
  keepOnly(member(params, '_meta'), isUsedMeta);
}

/** Some clients pass on a model's arguments as JSON text, or as `null` when there are none. The SDK refuses both. */
export function unquoteArguments(request: IncomingMessage, message: unknown): void {
  const params = member(message, 'params') as { arguments?: unknown };
  const given = member(params, 'arguments');
  if (given === null || given === '') delete params.arguments;
  if (typeof given !== 'string') return;
  // If the text is not JSON, the SDK says what is wrong with it.
  params.arguments = jsonIn(request, given) ?? given;
}
