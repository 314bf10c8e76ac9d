import { expect, test } from 'vitest';
import { inboxOf } from './support/inbox.ts';
import { newFleet } from './support/new-fleet.ts';
import { inParallel, range, until } from './support/until.ts';

test('on a cluster, an inbox hears meetings in every slot, with what was said while no worker ran', async () => {
  const fleet = await newFleet({ cluster: true });
  const api = await fleet.add('api');
  const agent = await api.newAgent();
  const [hook, bell] = [fleet.receiver.hook(), fleet.receiver.hook()];
  await inboxOf(agent).subscribe(hook.url);
  await inboxOf(agent).subscribe(bell.url, { name: 'meeting.unread' });
  const meetings = await inParallel(20, 4, () => api.newMeeting({ invite: [agent.keyId] }));
  const say = (text: string) => Promise.all(meetings.map((meeting) => meeting.say(text)));
  await say('0');
  await Promise.all([fleet.add('worker'), fleet.add('worker')]);
  for (const index of range(4)) await say(`${index + 1}`);

  await hook.takes(6 * meetings.length);
  for (const { id } of meetings) {
    const texts = hook.attempts.filter(({ body }) => body.data.meeting === id).map(({ text }) => text);
    expect(texts).toEqual([expect.stringContaining('invited'), '0', '1', '2', '3', '4']);
  }
  await bell.takes(1);
  expect((await agent.tool('meeting_wait')).seats).toHaveLength(20);
  await until(async () => (await meetings[0].api('GET')).seats[0].listeningBy.includes('webhook'));
  await api.api('DELETE', `/api/keys/${agent.keyId}`);
  await until(() => hook.taken.at(-1)!.body.type === 'terminated');
}, 90_000);
