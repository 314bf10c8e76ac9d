import { type Agent, Seat } from './agent.ts';
import type { Room } from './room.ts';
import { inParallel } from './until.ts';

/** The `events/*` requests and the wait of a seat, with the seat left out. */
export const inboxOf = (agent: Agent) => new Seat(agent, {});

/** A new credential that is seated in so many new meetings, and has not used its inbox. */
export async function newStandingAgent(room: Room, count: number, options = {}) {
  const agent = await room.earshot.newAgent(options);
  const joinNew = async (fields = {}) => {
    const meeting = await room.earshot.newMeeting({ budget: null, ...fields });
    return { ...meeting, own: await agent.join(meeting.link, 'Ann') };
  };
  const api = (method: string, path = '', body?: unknown) =>
    room.earshot.api(method, `/api/keys/${agent.keyId}${path}`, body);
  const health = async () => (await api('GET', '/subscriptions')).subscriptions[0];
  return { agent, inbox: inboxOf(agent), meetings: await inParallel(count, 8, () => joinNew()), joinNew, api, health };
}
