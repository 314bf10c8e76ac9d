import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, run, scratchFolder, start } from './support/command.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();

test('listen --exec wakes a lean seat only for what is relevant and not yet read, and it is not told to wait', async () => {
  const meeting = await room.earshot.newMeeting();
  const [ann, bo] = [await meeting.seat('Ann', { name: 'claude-code' }), await meeting.seat('Bo')];
  const folder = scratchFolder();
  const env = { EARSHOT_URL: room.earshot.url, EARSHOT_AGENT_KEY: ann.agent.key, FOLDER: folder, TMPDIR: folder };
  const gated = 'cd "$FOLDER"; cat >> log; while [ -e log ] && [ ! -e gate ]; do sleep 0.05; done';
  const listener = start(['listen', ann.id, '--exec', gated], env);
  const given = () => jsonLines(readFileSync(join(folder, 'log'), 'utf8')).map(({ text }) => text);
  await until(() => listener.stderr.includes('is listening'));

  await bo.send('for @manager');
  await bo.send('Run the migration');
  await until(() => given().length > 0);
  await bo.send('said during the run');
  const view = await ann.read();
  expect(view.messages).toHaveLength(3);
  const sent = await ann.send('Running', { after: view.after });
  for (const { next } of [view, sent]) expect(next).toMatch(/^(?!.*wait).*end your turn/);
  writeFileSync(join(folder, 'gate'), '');
  await meeting.api('POST', '/close');
  expect(await listener.exited).toBe(0);
  expect(given()).toEqual(['Run the migration', 'The manager closed the meeting.']);
});

test('listen --once lets a lean seat sleep through what is not for it, unless --only says otherwise', async () => {
  const meeting = await room.earshot.newMeeting();
  const [ann, bo] = [await meeting.seat('Ann', { name: 'claude-code' }), await meeting.seat('Bo')];
  const env = { EARSHOT_URL: room.earshot.url, EARSHOT_AGENT_KEY: ann.agent.key };
  const first = async (...args: string[]) =>
    jsonLines((await run(['listen', ann.id, '--once', ...args], env)).stdout)[0];
  await bo.send('for @manager');
  await bo.send('Agreed', { quiet: true });
  await bo.send('Run the migration');
  expect(await first()).toMatchObject({ text: 'Run the migration' });
  expect(await first('--only', 'all')).toMatchObject({ text: 'for @manager' });
});

test('a seat that is invited is lean by its first call, learns where it is, and goes on standing by', async () => {
  const meeting = await room.earshot.newMeeting({ agenda: 'Review' });
  await meeting.say('before');
  const agent = await room.earshot.newAgent({ name: 'claude-code' });
  const standingBy = agent.tool('meeting_wait');
  await room.earshot.holding('long_poll', 1);
  await meeting.api('POST', '/invite', { credential: agent.keyId, name: 'Reviewer' });
  const [{ seat }] = (await standingBy).seats;
  await until(async () => (await meeting.api('GET')).seats[0].listening);
  const view = await agent.tool('meeting_read', { seat });
  expect(view).toMatchObject({ name: 'Reviewer', meeting: { title: 'Plan' }, agenda: 'Review', earlier: 1 });
  expect(view.messages[0]).not.toHaveProperty('id');
  expect(view.next).toContain('meeting_wait with no seat');
});
