import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Agent } from './support/agent.ts';
import { failure, jsonLines, run, scratchFolder, start } from './support/command.ts';
import { MANAGER_KEY } from './support/earshot.ts';
import { inboxOf, newStandingAgent } from './support/inbox.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom();

test('listen with only a key hears all of its meetings, and goes on from its state file', async () => {
  const { agent, meetings } = await newStandingAgent(room, 1);
  const state = ['--state', join(scratchFolder(), 'state')];
  const env = { EARSHOT_URL: room.earshot.url, EARSHOT_AGENT_KEY: agent.key };
  const listener = start(['listen', ...state], env);
  await until(() => listener.stderr.includes('is listening'));
  await meetings[0].api('POST', '/close');
  await until(() => jsonLines(listener.stdout).length === 1);
  const later = await room.earshot.newMeeting({ invite: [agent.keyId] });
  await until(() => jsonLines(listener.stdout).length === 2);
  expect(jsonLines(listener.stdout)).toMatchObject([
    { kind: 'closed', seat: meetings[0].own.id },
    { kind: 'invited', meeting: later.id, addressedToYou: true },
  ]);
  await listener.stop();

  await later.say('while away');
  expect(jsonLines((await run(['listen', '--once', ...state], env)).stdout)).toMatchObject([{ text: 'while away' }]);
  expect(await run(['listen', ''], env)).toEqual(failure(2, 'whole link'));
});

test("the manager's commands invite, set autoJoin, and show and steer an inbox's webhooks", async () => {
  const earshot = async (...args: string[]) => {
    const { code, stdout, stderr } = await run(args, {
      EARSHOT_URL: room.earshot.url,
      EARSHOT_MANAGER_KEY: MANAGER_KEY,
    });
    expect(code, stderr).toBe(0);
    return stdout.trim();
  };
  const agent = new Agent(room.earshot.url, await earshot('key', 'create', 'Scribe', '--auto-join'));
  const hook = room.receiver.hook(() => 410);
  await inboxOf(agent).subscribe(hook.url);
  expect(await earshot('key', 'update', 'scribe', '--no-auto-join')).toContain('is not seated');
  await earshot('meeting', 'create', 'Review', '--invite', 'Scribe');
  expect(await earshot('meeting', 'invite', 'Review', 'Scribe', '--name', 'Second')).toMatch(
    /^Second is seated as seat_/,
  );
  await until(async () => /dead_letters +0 +3/.test(await earshot('key', 'subscriptions', 'Scribe')));
  hook.respond = () => 200;
  expect(await earshot('key', 'replay', 'Scribe', 'meeting.message')).toMatch(/^Events replayed: \d+, \d+, \d+\.$/);
  await hook.takes(3);
}, 90_000);
