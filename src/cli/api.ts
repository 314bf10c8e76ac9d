import { EarshotError, type ErrorCode, messageOf } from '../base/errors.ts';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Longer than the server holds any request. */
const ANSWER_WITHIN_MS = 60_000;
const LONGEST_CAUSE_CHARS = 200;

export function unreachable(url: string, error: unknown): EarshotError {
  let cause = error;
  while (cause instanceof Error && cause.cause) cause = cause.cause;
  // The MCP client quotes whatever answered, which may be a whole web page.
  const why = messageOf(cause).replace(/\s+/g, ' ').slice(0, LONGEST_CAUSE_CHARS);
  return new EarshotError('unavailable', `Cannot reach Earshot at ${url} (${why}). Start it, or pass --url.`);
}

/** Earshot's plain HTTP routes. A refusal is thrown with the server's own code and message. */
export class Api {
  constructor(
    readonly url: string,
    private readonly token?: string,
  ) {}

  async call<Answer>(method: Method, path: string, body?: object): Promise<Answer> {
    const response = await this.open(method, path, body, AbortSignal.timeout(ANSWER_WITHIN_MS));
    return (await response.json().catch(() => Promise.reject(this.stranger(response)))) as Answer;
  }

  async open(method: Method, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(this.url + path, {
      method,
      signal,
      redirect: 'manual',
      headers: { 'content-type': 'application/json', ...(this.token && { authorization: `Bearer ${this.token}` }) },
      body: JSON.stringify(body),
    }).catch((error) => Promise.reject(unreachable(this.url, error)));
    if (response.ok) return response;
    const refusal = (await response.json().catch(() => null)) as {
      error?: { code: ErrorCode; message?: string };
    } | null;
    throw refusal?.error?.message
      ? new EarshotError(refusal.error.code, refusal.error.message)
      : this.stranger(response);
  }

  private stranger({ status }: Response): EarshotError {
    return new EarshotError(
      'unavailable',
      `${this.url} answered ${status}, and not as Earshot does. Check the address.`,
    );
  }
}
