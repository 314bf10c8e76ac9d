import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { TASKS } from '../../../../test/support/agent.ts';
import { type Calls, TEXT, type Timed, type World } from './world.ts';

const DOORBELL = { name: 'meeting.unread' };
/** A subscription refuses replays and skips while 20 wait for its lane's next save. */
const STEERING_PAUSE_MS = 100;

const webhooksOf = ({ standing }: World): string => `/api/keys/${standing.keyId}/subscriptions`;

export const OPENING_AN_INBOX: Calls = {
  "a credential's first `events/subscribe` with no seat": ({ inbox, callback }) => inbox.subscribe(callback),
};

export const INBOX: Calls = {
  '`events/subscribe`, a refresh': ({ inbox, callback }) => inbox.subscribe(callback),
  '`events/subscribe` to the doorbell, then `events/unsubscribe`': async ({ inbox, callback }) => {
    await inbox.subscribe(callback, DOORBELL);
    await inbox.unsubscribe(callback, DOORBELL);
  },
  '`events/poll`, from a send until it has the message': async ({ inbox, speaker }, timed) => {
    let page = await inbox.poll(null);
    await timed(async () => {
      const { id } = await speaker.send(TEXT);
      do page = await inbox.poll(page.cursor);
      while (!page.events.some(({ data }: { data: { message: { id: string } } }) => data.message.id === id));
    });
  },
  '`events/poll` of the doorbell': ({ inbox }) => inbox.poll(null, DOORBELL),
  '`events/stream`, until it is open': async ({ inbox }, timed) => (await timed(() => inbox.stream())).close(),
  '`meeting_wait`, with seats unread': async ({ standing }) =>
    assert((await standing.tool('meeting_wait')).seats.length > 0),
  '`meeting_wait` as a task, `tasks/get` and `tasks/cancel`': async ({ earshot }, timed) => {
    // A wait becomes a task only while nothing is unread, so this credential has no seat in either world.
    const agent = await earshot.newAgent({ extensions: [TASKS] });
    await timed(async () => {
      const { taskId } = await agent.tool('meeting_wait');
      for (const method of ['tasks/get', 'tasks/cancel']) await agent.rpc(method, { taskId });
    });
  },
  "a key's subscriptions and their health": (world) => world.get(webhooksOf(world)),
  "a meeting's inbox subscriptions": ({ api }) => api('GET', '/inbox-subscriptions'),
};

async function steer({ earshot, get }: World, timed: Timed, subscription: string): Promise<void> {
  await timed(async () => {
    await get(`${subscription}/attempts`);
    for (const action of ['replay', 'skip']) await earshot.api('POST', `${subscription}/${action}`);
  });
  await sleep(STEERING_PAUSE_MS);
}

export const STEERING: Calls = {
  "of a key's webhook": async (world, timed) => {
    const [{ id }] = (await world.get(webhooksOf(world))).subscriptions;
    await steer(world, timed, `${webhooksOf(world)}/${id}`);
  },
  'of notifications': (world, timed) => steer(world, timed, '/api/notify'),
};

export const ENDING_AN_INBOX: Calls = {
  'revoking a key with an inbox and a seat in every meeting': ({ earshot, standing }) =>
    earshot.api('DELETE', `/api/keys/${standing.keyId}`),
};
