import { expect } from 'vitest';
import type { Respond } from './receiver.ts';
import type { Room } from './room.ts';

/** A seat of a user of its own, whose failed challenges count against nobody else. */
export async function newSubscriber(room: Room, options = {}) {
  const meeting = await room.earshot.newMeeting();
  const { managerKey } = await room.earshot.newUser();
  const agent = await room.earshot.newAgent(options, managerKey);
  const seat = await agent.join(meeting.link, 'Ann');
  const listed = async () => (await meeting.api('GET', '/subscriptions')).subscriptions;
  const revoke = () => room.earshot.api('DELETE', `/api/keys/${agent.keyId}`, undefined, managerKey);
  return { meeting, seat, hook: room.receiver.hook(), listed, revoke, managerKey };
}

/** A meeting with no budget and one webhook. */
export async function newSubscription(room: Room, respond?: Respond, options = {}) {
  const meeting = await room.earshot.newMeeting({ budget: null });
  const seat = await meeting.seat('Listener');
  const hook = room.receiver.hook(respond);
  const grant = await seat.subscribe(hook.url, options);
  const health = async () => (await meeting.api('GET', '/subscriptions')).subscriptions[0];
  const order = (action, body?) => meeting.api('POST', `/subscriptions/${grant.id}/${action}`, body);
  return { meeting, seat, hook, grant, health, order };
}

/** A meeting with one seat, and a callback that is not subscribed yet. */
export async function newScene(room: Room, options = {}, earshot = room.earshot) {
  const meeting = await earshot.newMeeting();
  return { meeting, ann: await meeting.seat('Ann', options), hook: room.receiver.hook() };
}

/** Shows that a hook was not sent a message, by waiting until a fresh subscription was. */
export async function expectSilence(room: Room, { meeting, hook }) {
  const witness = room.receiver.hook();
  await (await meeting.seat('Witness')).subscribe(witness.url);
  await meeting.say('unheard');
  await meeting.say('later');
  await witness.hears('later');
  expect(hook.texts).not.toContain('unheard');
}
