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
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

async function request<Answer>(path: string, init: RequestInit, holdMs = 0): Promise<Answer> {
  const signal = AbortSignal.any([
    AbortSignal.timeout(holdMs + ANSWER_WITHIN_MS),
    ...(init.signal ? [init.signal] : []),
  ]);
  const response = await fetch(path, { ...init, signal }).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (response?.ok && body) return body;
  // A proxy's error page is no answer from Earshot.
  if (!response || !body?.error?.message) throw new ApiError(0, 'Earshot can’t be reached. Try again in a moment.');
  if (response.status === 401) signedOut.tell();
  throw new ApiError(response.status, body.error.message);
}

export function read<Answer>(path: string, signal?: AbortSignal, holdMs?: number): Promise<Answer> {
  return request(path, { signal }, holdMs);
}

export async function write<Answer>(method: 'POST' | 'PATCH' | 'DELETE', path: string, body = {}): Promise<Answer> {
  const headers = { 'content-type': 'application/json' };
  return request<Answer>(path, { method, headers, body: JSON.stringify(body) }).finally(() => stale.tell());
}

export const meetingApi = (id: string, rest = ''): string => `/api/meetings/${id}${rest}`;
