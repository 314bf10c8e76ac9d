import { expect, test } from 'vitest';
import { inboxOf } from './support/inbox.ts';
import { newFleet } from './support/new-fleet.ts';
import { until } from './support/until.ts';

test("an inbox's subscriptions are behind while their events wait in meetings for a worker", async () => {
  const fleet = await newFleet();
  const api = await fleet.add('api');
  const agent = await api.newAgent();
  const meetings = [await api.newMeeting(), await api.newMeeting()];
  for (const { link } of meetings) await agent.join(link, 'Ann');
  for (const name of ['meeting.message', 'meeting.unread', 'meeting.participant'])
    await inboxOf(agent).subscribe(fleet.receiver.hook().url, { name });
  const statuses = async () => {
    const { subscriptions } = await api.api('GET', `/api/keys/${agent.keyId}/subscriptions`);
    return Object.fromEntries(subscriptions.map(({ event, health, backlog }) => [event, `${health} ${backlog}`]));
  };
  for (const meeting of meetings) await meeting.say('hello');

  await expect
    .poll(statuses, { timeout: 15_000 })
    .toEqual({ 'meeting.message': 'behind 2', 'meeting.unread': 'behind 2', 'meeting.participant': 'healthy 0' });
  await fleet.add('worker');
  await until(async () => (await statuses())['meeting.message'] === 'healthy 0');
  await until(async () => (await statuses())['meeting.unread'] === 'healthy 2');
});
