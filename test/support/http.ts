import { request } from 'undici';

/** One request. A string body goes as it is; the answer is parsed from JSON, or from a stream's last event. */
export async function call(method: string, url: string, body?: unknown, headers = {}, signal?: AbortSignal) {
  const response = await request(url, {
    method,
    signal,
    headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
    body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
  });
  const text = await response.body.text();
  const type = String(response.headers['content-type']);
  const json = type.includes('event-stream')
    ? text.match(/(?<=^data: ).*$/gm)?.at(-1)
    : type.includes('application/json') && text;
  return {
    status: response.statusCode,
    headers: response.headers,
    text,
    body: (json ? JSON.parse(json) : undefined) as any,
  };
}
