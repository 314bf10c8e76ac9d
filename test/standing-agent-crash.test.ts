import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Earshot } from './support/earshot.ts';
import { Child, freePort } from './support/processes.ts';
import { until } from './support/until.ts';

const EXAMPLE = fileURLToPath(new URL('../docs/examples/agent.mjs', import.meta.url));

test('the example agent answers what it had acknowledged but not answered when it died, and nothing twice', async () => {
  const [PORT, proxyPort] = [String(await freePort()), await freePort()];
  const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: `http://127.0.0.1:${PORT}` });
  onTestFinished(() => earshot.stop());
  let sends = 0;
  // Passes on every request but the agent's second answer.
  const proxy = createServer(async (incoming, outgoing) => {
    const body = await text(incoming);
    if (body.includes('meeting_send') && ++sends === 2) return;
    const headers = { ...incoming.headers, host: new URL(earshot.url).host };
    request(earshot.url + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    ).end(body);
  });
  await once(proxy.listen(proxyPort, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const meeting = await earshot.newMeeting();
  const { key, keyId } = await earshot.newAgent();
  const start = async () => {
    const link = meeting.link.replace(/:\d+\//, `:${proxyPort}/`);
    const agent = new Child(process.execPath, [EXAMPLE, link], { env: { PORT, EARSHOT_AGENT_KEY: key } });
    onTestFinished(async () => void (await agent.stop()));
    await until(() => agent.stdout.includes('Counter is listening') || !agent.running);
    expect(agent.stderr).toBe('');
    return agent;
  };
  const backlog = async () => (await earshot.api('GET', `/api/keys/${keyId}/subscriptions`)).subscriptions[0].backlog;
  const answers = async () =>
    (await meeting.api('GET', '/messages')).messages.filter(({ role }) => role === 'agent').map(({ text }) => text);

  const first = await start();
  for (const said of ['one', 'one two', 'one two three']) await meeting.say(said);
  await until(async () => sends === 2 && (await backlog()) === 0);
  await first.stop('SIGKILL');
  await meeting.say('one two three four');
  await start();
  await meeting.say('one two three four five');
  await until(async () => (await answers()).includes('Words in that: 5.'));
  expect(await answers()).toEqual([1, 2, 3, 4, 5].map((count) => `Words in that: ${count}.`));
  expect(sends).toBe(6);
});
