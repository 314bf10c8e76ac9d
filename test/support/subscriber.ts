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
