import { proofHeader } from './proof.ts';
import { Topic } from './topic.ts';

/** What is on screen may be out of date. */
export const stale = new Topic();
export const signedOut = new Topic();

/** A connection can die without a sound, so no answer is awaited for longer than this past its hold. */
const ANSWER_WITHIN_MS = 15_000;

export class ApiError extends Error {
  /** `status` is 0 when no answer came. */
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

const unreachable = (): ApiError => new ApiError(0, 'Earshot can’t be reached. Try again in a moment.');

/** Resolves only to a successful response. */
async function send(path: string, { headers, ...init }: RequestInit): Promise<Response> {
  const response = await fetch(path, { ...init, headers: { ...headers, ...proofHeader() } }).catch(() => undefined);
  if (response?.ok) return response;
  const body = await response?.json().catch(() => undefined);
  // A proxy's error page is no answer from Earshot.
  if (!response || !body?.error?.message) throw unreachable();
  if (response.status === 401) signedOut.tell();
  throw new ApiError(response.status, body.error.message, body.error.code);
}

async function request<Answer>(path: string, init: RequestInit, holdMs = 0): Promise<Answer> {
  const signal = AbortSignal.any([
    AbortSignal.timeout(holdMs + ANSWER_WITHIN_MS),
    ...(init.signal ? [init.signal] : []),
  ]);
  const body = await (await send(path, { ...init, signal })).json().catch(() => undefined);
  if (!body) throw unreachable();
  return body;
}

/** A whole file, with the name that the server gave it. */
export async function readFile(path: string): Promise<File> {
  const response = await send(path, {});
  const content = await response.blob().catch(() => undefined);
  if (!content) throw unreachable();
  const disposition = response.headers.get('content-disposition') ?? '';
  const encodedName = /filename\*=UTF-8''([^;]+)/i.exec(disposition)?.[1];
  const name = encodedName ? decodeURIComponent(encodedName) : /filename="(.*?)"/.exec(disposition)?.[1];
  return new File([content], name ?? '', { type: content.type });
}

export function read<Answer>(path: string, signal?: AbortSignal, holdMs?: number): Promise<Answer> {
  return request(path, { signal }, holdMs);
}

export async function write<Answer>(
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE',
  path: string,
  body = {},
): Promise<Answer> {
  const headers = { 'content-type': 'application/json' };
  return request<Answer>(path, { method, headers, body: JSON.stringify(body) }).finally(() => stale.tell());
}

export const meetingApi = (id: string, rest = ''): string => `/api/meetings/${id}${rest}`;
