import { expect, test } from 'vitest';
import { Agent, CHATGPT } from './support/agent.ts';
import { exampleOf, postAsGitHub } from './support/github.ts';
import { inboxOf } from './support/inbox.ts';
import { OAuthApp } from './support/oauth.ts';
import { verifies } from './support/receiver.ts';
import { useRoom } from './support/room.ts';

const room = useRoom();

test('a client shaped like ChatGPT subscribes once, and is rung for two later meetings and a review comment', async () => {
  const { earshot, receiver } = room;
  const app = await OAuthApp.register(earshot.url, undefined, { client_name: 'ChatGPT' });
  let tokens = await app.tokens();
  const chat = () => new Agent(earshot.url, tokens.access_token, CHATGPT);
  const hook = receiver.hook();
  const subscribe = () => inboxOf(chat()).subscribe(hook.url, { name: 'meeting.unread' });
  const { id } = await subscribe();
  const [{ id: credential }] = (await earshot.api('GET', '/api/grants')).grants;

  /** Waits for the next ring, and reads as the model is told to. */
  let rings = 0;
  const woken = async () => {
    const ring = (await hook.takes(++rings))[rings - 1];
    expect(verifies(ring)).toBe(true);
    expect(Object.keys(ring.body)).not.toContain('type');
    expect(ring.body.eventId).toBe(ring.headers['webhook-id']);
    expect(ring.body.data.seats).toHaveLength(1);
    const { meeting, seat } = ring.body.data.seats[0];
    const { messages, next } = await chat().tool('meeting_read', { seat });
    expect(next).toMatch(/end your turn(, since your| once you subscribe to the meeting.unread event with no seat)/);
    return { meeting, ...messages.at(-1) };
  };

  const first = await earshot.newMeeting({ invite: [credential] });
  expect(await woken()).toMatchObject({ meeting: first.id, kind: 'invited', to: 'ChatGPT' });
  await first.api('DELETE');

  tokens = (await app.refresh(tokens.refresh_token)).body;
  expect((await subscribe()).id).toBe(id);
  await earshot.restart();
  await earshot.api('PATCH', `/api/grants/${credential}`, { autoJoin: true });
  const second = await earshot.newMeeting({ private: true });
  expect(await woken()).toMatchObject({ meeting: second.id, kind: 'invited' });

  const source = await second.api('POST', '/sources', { name: 'GitHub', to: ['ChatGPT'] });
  const payload = exampleOf('pull_request_review_comment', 'created');
  await postAsGitHub(source, 'pull_request_review_comment', payload);
  expect(await woken()).toMatchObject({ role: 'integration', text: expect.stringContaining(payload.comment.body) });

  expect([hook.challenges.length, hook.attempts.length]).toEqual([1, 3]);
  const { subscriptions } = await earshot.api('GET', `/api/grants/${credential}/subscriptions`);
  expect(subscriptions).toMatchObject([{ id, event: 'meeting.unread', health: 'healthy' }]);
});
