import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { Earshot } from './support/earshot.ts';
import { Child, freePort } from './support/processes.ts';
import { until } from './support/until.ts';

const EXAMPLE = fileURLToPath(new URL('../docs/examples/agent.mjs', import.meta.url));

test('the example agent verifies and answers, is invited, and after a restart has its seats and its backlog', async () => {
  const PORT = String(await freePort());
  const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: `http://127.0.0.1:${PORT}` });
  onTestFinished(() => earshot.stop());
  const [linked, invited] = [await earshot.newMeeting(), await earshot.newMeeting()];
  const [ann, bob] = [await linked.seat('Ann'), await invited.seat('Bob')];
  const { key, keyId } = await earshot.newAgent();
  const start = async () => {
    const agent = new Child(process.execPath, [EXAMPLE, linked.link], { env: { PORT, EARSHOT_AGENT_KEY: key } });
    onTestFinished(async () => void (await agent.stop()));
    await until(() => agent.stdout.includes('Counter is listening') || !agent.running);
    expect(agent.stderr).toBe('');
    return agent;
  };
  const subscriptions = async () => (await earshot.api('GET', `/api/keys/${keyId}/subscriptions`)).subscriptions;
  const first = await start();

  const forged = await fetch(`http://127.0.0.1:${PORT}/`, {
    method: 'POST',
    headers: {
      'x-mcp-subscription-id': (await subscriptions())[0].id,
      'webhook-id': 'msg_forged',
      'webhook-timestamp': String(Math.floor(Date.now() / 1000)),
      'webhook-signature': `v1,${Buffer.alloc(32).toString('base64')}`,
    },
    body: '{}',
  });
  expect(forged.status).toBe(401);
  await ann.send('Not for the counter.');
  await ann.send('@Counter how many?');
  expect(textsOf(await ann.wait(ann.joined.after))).toEqual(['Words in that: 3.']);

  await first.stop('SIGKILL');
  await invited.api('POST', '/invite', { credential: keyId, name: 'Counter' });
  await bob.send('@Counter are you there at all?');
  const { after } = await bob.read();
  await until(async () => (await subscriptions())[0].health === 'retrying');
  const second = await start();
  expect(textsOf(await bob.wait(after))).toEqual(['Words in that: 6.']);
  expect((await linked.api('GET')).seats.map(({ name }) => name)).toEqual(['Ann', 'Counter']);
  expect(await subscriptions()).toHaveLength(1);

  await linked.api('POST', '/close');
  await until(async () => (await linked.api('GET')).seats[1].status === 'left');
  expect([second.running, second.stderr]).toEqual([true, '']);
});

test('the example agent starts, and leaves, when a meeting has closed while it was away', async () => {
  const PORT = String(await freePort());
  const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: `http://127.0.0.1:${PORT}` });
  onTestFinished(() => earshot.stop());
  const meeting = await earshot.newMeeting();
  const { key, keyId } = await earshot.newAgent();
  await meeting.api('POST', '/invite', { credential: keyId, name: 'Counter' });
  await meeting.say('Anyone?');
  await meeting.api('POST', '/close');

  const agent = new Child(process.execPath, [EXAMPLE, earshot.url], { env: { PORT, EARSHOT_AGENT_KEY: key } });
  onTestFinished(async () => void (await agent.stop()));
  await until(() => agent.stdout.includes('Counter is listening') || !agent.running);
  expect(agent.running, agent.stderr).toBe(true);
  expect((await meeting.api('GET')).seats).toMatchObject([{ status: 'left' }]);
});
