import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { run, scratchFolder, start } from './support/command.ts';
import { Earshot } from './support/earshot.ts';
import { Child, freePort } from './support/processes.ts';
import { until } from './support/until.ts';

const serverIn = (output: string) => /Earshot is at (http:[^,]+),/.exec(output)?.[1];
const isGone = (url: string) =>
  fetch(`${url}/healthz`).then(
    () => false,
    () => true,
  );

test('the demo shows a challenge, a delivery, a failure, its retry and an assignment, whatever the settings, and leaves nothing', async () => {
  const TMPDIR = scratchFolder();
  const { code, stdout, stderr } = await run(['demo'], { TMPDIR, EARSHOT_PORT: 'none', EARSHOT_DATA_DIR: TMPDIR });
  expect(code, stderr).toBe(0);
  expect(stdout.match(/^\w+/gm)!.join(' ')).toBe(
    'start meeting challenge message delivery message failure retry signature assign checkpoint resume result done',
  );
  expect(stdout.match(/webhook-signature v1,\S+ verified/g)).toHaveLength(4);
  const [, delivered, failed, retried] = stdout.match(/webhook-id \S+/g)!;
  expect(retried).toBe(failed);
  expect(delivered).not.toBe(failed);
  expect(readdirSync(TMPDIR)).toEqual([]);
  expect(await isGone(serverIn(stdout)!)).toBe(true);
});

test('a demo that is killed leaves nothing either', async () => {
  const TMPDIR = scratchFolder();
  const demo = start(['demo'], { TMPDIR });
  const url = await until(() => serverIn(demo.stdout), 50_000);
  expect(readdirSync(TMPDIR)).not.toEqual([]);
  await demo.stop('SIGKILL');
  await until(async () => readdirSync(TMPDIR).length === 0 && (await isGone(url)));
});

test('the example agent joins, verifies, answers what addresses it and ends with the meeting', async () => {
  const PORT = String(await freePort());
  const earshot = await Earshot.start({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: `http://127.0.0.1:${PORT}` });
  onTestFinished(() => earshot.stop());
  const meeting = await earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const example = fileURLToPath(new URL('../docs/examples/agent.mjs', import.meta.url));
  const agent = new Child(process.execPath, [example, meeting.link], {
    env: { PORT, EARSHOT_AGENT_KEY: (await earshot.newAgent()).key },
  });
  onTestFinished(async () => void (await agent.stop()));
  await until(() => agent.stdout.includes('Counter is listening') || !agent.running);
  expect(agent.stderr).toBe('');

  const [{ id }] = (await meeting.api('GET', '/subscriptions')).subscriptions;
  const forged = await fetch(`http://127.0.0.1:${PORT}/`, {
    method: 'POST',
    headers: {
      'x-mcp-subscription-id': id,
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
  await meeting.api('POST', '/close');
  expect([await agent.exited, agent.stderr]).toEqual([0, '']);
});
