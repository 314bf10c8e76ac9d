// What the baselines share. Each takes the cheapest way: Node's bare HTTP server, no access checks, no validation.
import { createHmac, randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Redis } from 'ioredis';
import { Pool } from 'undici';

export const RECEIVER = process.env.RECEIVER!;
export const newRedis = () => new Redis(process.env.REDIS_SOCKET!, { maxRetriesPerRequest: null });
export const meetingOf = (seat: string): string => seat.slice(0, seat.indexOf('.'));

let seq = 0;

export function newMessage(text: string) {
  return { id: randomUUID(), seq: ++seq, at: new Date().toISOString(), from: 'manager', role: 'manager', text, to: [] };
}

export type Message = ReturnType<typeof newMessage>;
type McpHandler = (request: IncomingMessage, response: ServerResponse, body: any) => unknown;

/** Serves `/mcp`, and `POST /meetings/:id` for a manager's message. */
export function serve(mcp: McpHandler, say: (meeting: string, message: Message) => unknown): void {
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
      const body = JSON.parse(Buffer.concat(chunks).toString());
      if (request.url === '/mcp') return void mcp(request, response, body);
      const message = newMessage(body.text);
      await say(request.url!.slice('/meetings/'.length), message);
      answer(response, { seq: message.seq });
    });
  });
  server.listen({ host: '127.0.0.1', port: Number(process.env.PORT), backlog: 4096 }, () => console.log('listening'));
}

function answer(response: ServerResponse, body: object): void {
  response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
}

const pool = new Pool(RECEIVER, { keepAliveTimeout: 600_000 });

/** The keep-alive sender, on undici's lowest and fastest interface. */
export function post(path: string, headers: Record<string, string>, body: string) {
  return new Promise<{ status: number; body: string }>((resolve, reject) => {
    const outcome = { status: 0, body: '' };
    pool.dispatch(
      { path, method: 'POST', headers, body },
      {
        onRequestStart() {},
        onResponseStart: (_, status) => Object.assign(outcome, { status }),
        onResponseData: (_, chunk) => Object.assign(outcome, { body: outcome.body + chunk }),
        onResponseEnd: () => resolve(outcome),
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}

interface Subscription {
  seat: string;
  path: string;
  key: Buffer;
}

/** By meeting, in memory and unchallenged. */
export const subscriptions = new Map<string, Subscription[]>();

export const subscribe: McpHandler = (_, response, { id, params: { arguments: args, delivery } }) => {
  const meeting = meetingOf(args.seat);
  const key = Buffer.from(delivery.secret.slice('whsec_'.length), 'base64');
  const subscription = { seat: args.seat, path: new URL(delivery.url).pathname, key };
  subscriptions.set(meeting, [...(subscriptions.get(meeting) ?? []), subscription]);
  answer(response, { jsonrpc: '2.0', id, result: {} });
};

export async function signAndPost({ seat, path, key }: Subscription, message: Message): Promise<void> {
  const data = { meeting: meetingOf(seat), seat, message, addressedToYou: false };
  const body = JSON.stringify({ eventId: message.id, name: 'meeting.message', timestamp: message.at, data });
  const id = `msg_${message.seq}_${seat.replace('.', '_')}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
    'x-mcp-subscription-id': seat,
  };
  const { status } = await post(path, headers, body);
  if (status !== 200) throw new Error(`The callback answered ${status}.`);
}
