import { request } from 'undici';
import { call } from './http.ts';

export const EVENTS = 'io.modelcontextprotocol/events';
export const TASKS = 'io.modelcontextprotocol/tasks';

interface AgentOptions {
  name?: string;
  userAgent?: string;
  /** A 2025 revision to speak in place of 2026-07-28. */
  revision?: string;
  extensions?: string[];
  capabilities?: object;
  nameHeader?: boolean;
}

/** How ChatGPT's requests are shaped. */
export const CHATGPT: AgentOptions = {
  name: 'openai-mcp',
  userAgent: 'openai-mcp/1.0.0',
  extensions: [],
  nameHeader: false,
};

/** An MCP client at the level of the wire, for tests that care about what is on it. Failures are thrown with their code. */
export class Agent {
  constructor(
    readonly url: string,
    readonly key: string,
    readonly options: AgentOptions = {},
  ) {}

  /** The same credential through another client, or at another process. */
  as(options: AgentOptions, url = this.url) {
    return new Agent(url, this.key, options);
  }

  shape(method: string, params: any = {}) {
    const {
      name = 'test',
      userAgent = 'test',
      revision,
      extensions = [EVENTS],
      capabilities,
      nameHeader = true,
    } = this.options;
    const named = params.name ?? params.taskId;
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientInfo': { name, version: '1' },
      'io.modelcontextprotocol/clientCapabilities': {
        ...capabilities,
        extensions: Object.fromEntries(extensions.map((id) => [id, {}])),
      },
    };
    const headers: Record<string, string> = {
      authorization: `Bearer ${this.key}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'user-agent': userAgent,
      'mcp-protocol-version': revision ?? '2026-07-28',
      ...(!revision && { 'mcp-method': method }),
      ...(!revision && named && (nameHeader || !method.startsWith('events/')) && { 'mcp-name': named }),
    };
    return { headers, body: { jsonrpc: '2.0', id: 1, method, params: revision ? params : { ...params, _meta } } };
  }

  post(method: string, params?: any, moreHeaders = {}, signal?: AbortSignal) {
    const { headers, body } = this.shape(method, params);
    return call('POST', `${this.url}/mcp`, body, { ...headers, ...moreHeaders }, signal);
  }

  async rpc(method: string, params?: any, signal?: AbortSignal) {
    const { status, body } = await this.post(method, params, {}, signal);
    if (body.error) throw Object.assign(new Error(body.error.message), body.error, { status });
    return body.result;
  }

  /** A tool's structured result, or a task's handle. */
  async tool(name: string, args: object = {}, signal?: AbortSignal) {
    const result = await this.rpc('tools/call', { name, arguments: args }, signal);
    if (!result.isError) return result.structuredContent ?? result;
    const { error } = JSON.parse(result.content[0].text);
    throw Object.assign(new Error(error.message), error);
  }

  async join(link: string, name: string, more = {}) {
    return new Seat(this, await this.tool('meeting_join', { link, name, ...more }));
  }

  /** Opens `events/stream`, and collects its frames until it ends or is closed. */
  async stream(params: object) {
    const { headers, body } = this.shape('events/stream', params);
    const response = await request(`${this.url}/mcp`, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!String(response.headers['content-type']).includes('event-stream')) {
      const { error } = (await response.body.json()) as any;
      throw Object.assign(new Error(error.message), error);
    }
    const frames: any[] = [];
    let rest = '';
    response.body.setEncoding('utf8');
    response.body
      .on('error', () => {})
      .on('data', (text) => {
        const parts = (rest + text).split('\n\n');
        rest = parts.pop()!;
        frames.push(...parts.map((frame) => JSON.parse(frame.slice(frame.indexOf('data: ') + 6))));
      });
    const of = (kind: string) =>
      frames.filter(({ method }) => method === `notifications/events/${kind}`).map(({ params }) => params);
    const ended = new Promise((resolve) => response.body.on('close', resolve));
    return { frames, of, ended, body: response.body, close: () => response.body.destroy() };
  }
}

export const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;

export class Seat {
  readonly id: string;

  constructor(
    readonly agent: Agent,
    readonly joined: any,
  ) {
    this.id = joined.seat;
  }

  /** The same seat through another client, or at another process. */
  as(options: AgentOptions, url?: string) {
    return new Seat(this.agent.as(options, url), this.joined);
  }

  send(text: string, more = {}) {
    return this.agent.tool('meeting_send', { seat: this.id, text, ...more });
  }

  wait(after: number, more = {}, signal?: AbortSignal) {
    return this.agent.tool('meeting_wait', { seat: this.id, after, ...more }, signal);
  }

  read(after?: number) {
    return this.agent.tool('meeting_read', { seat: this.id, after });
  }

  leave() {
    return this.agent.tool('meeting_leave', { seat: this.id });
  }

  /** The parameters of an `events/*` request for this seat. */
  event({ name = 'meeting.message', only, ...more }: any = {}) {
    return { name, arguments: { seat: this.id, only }, ...more };
  }

  subscribe(url: string, { secret = SECRET, ...more }: any = {}) {
    return this.agent.rpc(
      'events/subscribe',
      this.event({ cursor: null, delivery: { mode: 'webhook', url, secret }, ...more }),
    );
  }

  unsubscribe(url: string, more = {}) {
    return this.agent.rpc('events/unsubscribe', this.event({ delivery: { url }, ...more }));
  }

  poll(cursor: string | null, more = {}) {
    return this.agent.rpc('events/poll', this.event({ cursor, ...more }));
  }

  stream(more = {}) {
    return this.agent.stream(this.event(more));
  }
}

export const textsOf = (view: { messages: { text: string }[] }) => view.messages.map(({ text }) => text);

/** Cursors are opaque to clients. Tests know that one ends with its position. */
export const positionOf = (cursor: string) => Number(cursor.split('-').at(-1));
