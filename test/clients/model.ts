import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { until } from '../support/until.ts';

/** `inCode` calls the tool from a script that prints the whole result, as Codex's default models do. */
type Answer = { say: string } | { tool: string; args: object; inCode?: boolean };
type StreamEvent = { type?: string; [field: string]: unknown };

/** One vendor's model API, as much of it as its client needs. */
interface ModelApi {
  path: string;
  /** Whether the client asks for something apart from the conversation, such as its title. */
  isAside?(request: any): boolean;
  /** What the client has added to the conversation since the model last spoke. */
  newsIn(request: any): unknown[];
  stream(answer: Answer, id: string): StreamEvent[];
}

const sinceLast = (items: any[], isModels: (item: any) => boolean) => items.slice(items.findLastIndex(isModels) + 1);

export const ANTHROPIC: ModelApi = {
  path: '/v1/messages',
  newsIn: ({ messages }) => sinceLast(messages, ({ role }) => role === 'assistant'),
  stream(answer, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] =
      'say' in answer
        ? [
            { type: 'text', text: '' },
            { type: 'text_delta', text: answer.say },
          ]
        : [
            { type: 'tool_use', id: `toolu_${id}`, name: `mcp__earshot__${answer.tool}`, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(answer.args) },
          ];
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: 'say' in answer ? 'end_turn' : 'tool_use' }, usage },
      { type: 'message_stop' },
    ];
  },
};

export const OPENAI: ModelApi = {
  path: '/v1/responses',
  isAside: ({ text }) => text?.format !== undefined,
  newsIn: ({ input }) =>
    sinceLast(input, ({ role, type }) => role === 'assistant' || /^(function|custom_tool)_call$/.test(type)),
  stream(answer, id) {
    const item =
      'say' in answer
        ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: answer.say }] }
        : answer.inCode
          ? {
              type: 'custom_tool_call',
              call_id: `call_${id}`,
              name: 'exec',
              input: `text(await tools.mcp__earshot__${answer.tool}(${JSON.stringify(answer.args)}))`,
            }
          : {
              type: 'function_call',
              call_id: `call_${id}`,
              namespace: 'mcp__earshot',
              name: answer.tool,
              arguments: JSON.stringify(answer.args),
            };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

export const GOOGLE: ModelApi = {
  path: '/v1beta/models/scripted:streamGenerateContent',
  newsIn: ({ contents }) => sinceLast(contents, ({ role }) => role === 'model'),
  stream(answer) {
    const part =
      'say' in answer
        ? { text: answer.say }
        : { functionCall: { name: `mcp_earshot_${answer.tool}`, args: answer.args } };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};

const frameOf = (event: StreamEvent) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** A model on loopback, whose every answer the test gives. Methods return the text that the model is shown next. */
export class ScriptedModel {
  url = '';
  readonly requests: { body: any; response: ServerResponse }[] = [];
  private answered = 0;

  private constructor(private readonly api: ModelApi) {}

  static async start(api: ModelApi) {
    const model = new ScriptedModel(api);
    const server = createServer(async (request, response) => {
      const body = await text(request);
      if (request.url!.split('?')[0] === api.path && !api.isAside?.(JSON.parse(body)))
        model.requests.push({ body: JSON.parse(body), response });
      else response.writeHead(404).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return model;
  }

  /** Whether the client has asked for nothing since the last answer. */
  get idle() {
    return this.requests.length === this.answered;
  }

  async prompted() {
    const { body } = await until(() => this.requests[this.answered], 60_000);
    return stringsIn(this.api.newsIn(body)).join('\n');
  }

  async call(tool: string, args: object, { inCode = false } = {}) {
    await this.answer({ tool, args, inCode });
    return this.prompted();
  }

  endTurn(say: string) {
    return this.answer({ say });
  }

  private async answer(answer: Answer) {
    await this.prompted();
    const { response } = this.requests[this.answered++]!;
    const events = this.api.stream(answer, String(this.answered));
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(frameOf).join(''));
  }
}

/** The result of an Earshot tool, within whatever the client wrapped it in. */
export function resultIn(shown: string) {
  const json = /\{".*"next":.*\}/.exec(shown)?.[0];
  if (!json) throw new Error(`The model was shown no result, but: ${shown}`);
  return JSON.parse(json);
}
