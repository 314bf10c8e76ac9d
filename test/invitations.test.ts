import { describe, expect, test } from 'vitest';
import { LIMITS } from '../src/base/limits.ts';
import { Agent } from './support/agent.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { useRoom } from './support/room.ts';
import { inParallel } from './support/until.ts';

const room = useRoom();
const namesIn = async (id: string, key = MANAGER_KEY) =>
  (await room.earshot.api('GET', `/api/meetings/${id}`, undefined, key)).seats.map(({ name }) => name).sort();

async function newUser() {
  const { managerKey } = await room.earshot.newUser();
  const api = (method: string, path: string, body?: unknown) => room.earshot.api(method, path, body, managerKey);
  const open = async (more = {}) =>
    namesIn((await api('POST', '/api/meetings', { title: 'Plan', ...more })).id, managerKey);
  return { managerKey, api, open };
}

describe('an invitation', () => {
  test('seats a key with no knock, wakes its wait, and brings the agenda', async () => {
    const meeting = await room.earshot.newMeeting({ private: true, agenda: 'Ship it' });
    const agent = await room.earshot.newAgent();
    const waiting = agent.tool('meeting_wait');
    await room.earshot.holding('long_poll', 1);
    const { seat, name } = await meeting.api('POST', '/invite', { credential: ` ${agent.keyId.toUpperCase()} ` });
    expect(name).toBe('test');
    expect((await waiting).seats).toMatchObject([{ seat, status: 'seated', unread: 1 }]);
    expect(await agent.tool('meeting_read', { seat })).toMatchObject({
      agenda: 'Ship it',
      messages: [{ role: 'room', kind: 'invited', to: ['test'] }],
    });
  });

  test('has no second effect, lets in a seat that knocks, and gives another name another seat', async () => {
    const meeting = await room.earshot.newMeeting({ private: true });
    const ann = await meeting.seat('Ann');
    const invite = (name?: string) => meeting.api('POST', '/invite', { credential: ann.keyId, name });
    expect(await Promise.all([invite(), invite(), invite('ann')])).toEqual(
      Array(3).fill({ seat: ann.id, name: 'Ann' }),
    );
    expect(await meeting.api('GET')).toMatchObject({ messageCount: 1, seats: [{ status: 'seated' }] });
    await meeting.seat('Bob');
    expect([(await invite('Bob')).name, (await invite('Bob')).name]).toEqual(['Bob-2', 'Bob-2']);
  });

  test("is only the manager's to make, and only of their own credentials", async () => {
    const meeting = await room.earshot.newMeeting();
    const other = await newUser();
    const [own, foreign] = [await room.earshot.newAgent(), await room.earshot.newAgent({}, other.managerKey)];
    const status = async (credential: string, key = MANAGER_KEY, more = {}) =>
      (await room.earshot.request('POST', `/api/meetings/${meeting.id}/invite`, { credential, ...more }, key)).status;
    expect(await status(foreign.keyId)).toBe(404);
    expect(await status(foreign.keyId, other.managerKey)).toBe(404);
    expect(await status(own.keyId, own.key)).toBe(403);
    expect(await status(own.keyId, MANAGER_KEY, { name: 'manager' })).toBe(400);
    await foreign.tool('meeting_create', { title: 'Mine', invite: [foreign.keyId] });
    expect((await foreign.tool('meeting_list')).seats).toEqual([]);
    await meeting.api('POST', '/close');
    expect(await status(own.keyId)).toBe(409);
    expect(await namesIn(meeting.id)).toEqual([]);
  });

  test('comes with a new meeting, which a wrong one keeps from being made', async () => {
    const { api, open } = await newUser();
    const [one, two] = [
      await api('POST', '/api/keys', { name: 'room' }),
      await api('POST', '/api/keys', { name: 'x' }),
    ];
    await expect(open({ invite: [one.id, 'key_nothing'] })).rejects.toThrow('404');
    expect((await api('GET', '/api/meetings')).meetings).toEqual([]);
    const request = { invite: [one.id, { credential: two.id, name: 'Tester' }], idempotencyKey: 'once' };
    expect([await open(request), await open(request)]).toEqual(Array(2).fill(['Agent', 'Tester']));
  });
});

describe('autoJoin', () => {
  test('seats a key in each new meeting of its own user, until it is switched off or revoked', async () => {
    const { api, open, managerKey } = await newUser();
    const scribe = await api('POST', '/api/keys', { name: 'Scribe', autoJoin: true });
    const helper = await api('POST', '/api/keys', { name: 'Helper' });
    expect(await open()).toEqual(['Scribe']);
    expect(await namesIn((await room.earshot.newMeeting()).id)).toEqual([]);
    expect(await api('PATCH', `/api/keys/${helper.id}`, { autoJoin: true })).toMatchObject({ autoJoin: true });
    expect(await open({ invite: [{ credential: scribe.id, name: 'Notes' }] })).toEqual(['Helper', 'Notes']);

    const { id } = await new Agent(room.earshot.url, helper.key).tool('meeting_create', { title: 'Ours' });
    expect(await namesIn(id, managerKey)).toEqual(['Scribe']);
    await api('PATCH', `/api/keys/${helper.id}`, { autoJoin: false });
    await api('DELETE', `/api/keys/${scribe.id}`);
    expect(await open()).toEqual([]);
    expect((await room.earshot.request('PATCH', `/api/keys/${helper.id}`, { autoJoin: true })).status).toBe(404);
  });

  test('has a limit, at which a full list of invitations still fits', async () => {
    const { api, open } = await newUser();
    const make = (autoJoin: boolean) => api('POST', '/api/keys', { name: 'Bot', autoJoin });
    await inParallel(LIMITS.autoJoinersPerUser, 8, () => make(true));
    await expect(make(true)).rejects.toThrow('limit_reached');
    const invited = await inParallel(LIMITS.invitationsPerRequest, 8, () => make(false));
    expect(await open({ invite: invited.map(({ id }) => id) })).toHaveLength(LIMITS.seats);
  });
});
