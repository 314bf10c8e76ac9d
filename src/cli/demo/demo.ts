import assert from 'node:assert';
import { generateWebhookSecret } from '@modelcontextprotocol/client/ext/events';
import { SubscribeEventsResultSchema } from '@modelcontextprotocol/core/ext/events';
import { messageOf, SetupError } from '../../base/errors.ts';
import type { View } from '../../meetings/types.ts';
import { Api } from '../api.ts';
import { newCertificate } from '../certificate.ts';
import { McpClient } from '../mcp-client.ts';
import { handOverWork } from './hand-over.ts';
import { type Post, Receiver } from './receiver.ts';
import { step } from './step.ts';
import { Throwaway } from './throwaway.ts';

const idOf = ({ headers }: Post): string | undefined => headers['webhook-id'];
const signatureOf = (post: Post): string[] => [
  `webhook-id ${idOf(post)}`,
  `webhook-signature ${post.headers['webhook-signature']} verified`,
];

export async function demo(): Promise<void> {
  const tls = await newCertificate();
  const secret = generateWebhookSecret();
  const receiver = new Receiver(tls, secret);
  const origin = await receiver.listen();
  const server = new Throwaway(origin, tls.cert);
  const agent = new McpClient();
  try {
    const { url, managerKey, agentKey } = await server.ready();
    await step('start', `A throwaway Earshot is at ${url}, and an agent's receiver at ${origin}.`);
    await agent.connect(url, agentKey);
    const manager = new Api(url, managerKey);
    await holdMeeting(manager, agent, receiver, { mode: 'webhook', url: `${origin}/hook`, secret });
    await handOverWork(manager, agent);
  } catch (error) {
    throw new SetupError(`The demo failed. ${messageOf(error)}`);
  } finally {
    await agent.client.close();
    await server.stop();
    receiver.close();
  }
  await step(
    'done',
    'The server and its data are gone. To hold a real meeting, run "earshot" ("npm start" in a clone).',
  );
}

async function holdMeeting(manager: Api, agent: McpClient, receiver: Receiver, delivery: object): Promise<void> {
  const title = 'Release plan';
  const { id, link } = await manager.call<{ id: string; link: string }>('POST', '/api/meetings', { title });
  const { seat, name } = await agent.tool<View>('meeting_join', { link, name: 'Scout' });
  await step('meeting', `The manager opens "${title}". ${name} joins over MCP and subscribes to meeting.message.`);

  const say = async (text: string): Promise<void> => {
    await step('message', `manager: "${text}"`);
    await manager.call('POST', `/api/meetings/${id}/messages`, { text });
  };
  const receive = async (text: string, status: number): Promise<Post> => {
    const post = await receiver.next();
    post.answer(status);
    assert(post.body.data?.message.text === text, `The receiver expected "${text}" and got ${post.raw}`);
    return post;
  };

  const params = { name: 'meeting.message', arguments: { seat }, cursor: null, delivery };
  await Promise.all([
    agent.client.request({ method: 'events/subscribe', params }, SubscribeEventsResultSchema),
    echoChallenge(receiver),
  ]);

  const question = 'Can we ship on Friday?';
  await say(question);
  await step('delivery', 'The receiver gets it and answers 200.', ...signatureOf(await receive(question, 200)));

  const order = 'Then freeze the branch tonight.';
  await say(order);
  const failed = await receive(order, 503);
  const failedAt = performance.now();
  await step('failure', 'The receiver is having trouble and answers 503.', ...signatureOf(failed));

  const retried = await receive(order, 200);
  const seconds = ((performance.now() - failedAt) / 1000).toFixed(1);
  assert(idOf(retried) === idOf(failed), 'The retry came under another webhook-id.');
  await step('retry', `${seconds} s later it comes again with the same id, and gets 200.`, ...signatureOf(retried));

  const forged = { ...retried, raw: retried.raw.replace('freeze', 'delete') };
  assert(!receiver.verifies(forged), 'A changed body passed the signature check.');
  await step('signature', 'With "freeze" changed to "delete", the same request no longer verifies.');
}

async function echoChallenge(receiver: Receiver): Promise<void> {
  const post = await receiver.next();
  const { type, challenge } = post.body;
  post.answer(200, { challenge });
  assert(type === 'verification', 'The first request was not a challenge.');
  await step('challenge', `Before any event, Earshot has the receiver echo ${challenge}.`, ...signatureOf(post));
}
