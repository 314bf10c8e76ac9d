import { copyFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonLines } from '../support/command.ts';
import { freePort } from '../support/processes.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { INSTALLED, Workstation } from './workstation.ts';

const PORT = String(await freePort());
const room = useRoom({ EARSHOT_TRUSTED_CALLBACK_ORIGINS: `http://127.0.0.1:${PORT}` });

test("the example on @ai-sdk/mcp's webhook client subscribes and hears", async () => {
  const meeting = await room.earshot.newMeeting();
  // From there it finds the pinned @ai-sdk/mcp.
  const example = `${INSTALLED}.ai-sdk-agent.mjs`;
  copyFileSync(new URL('../../docs/examples/ai-sdk-agent.mjs', import.meta.url), example);
  const workstation = new Workstation({ PORT, EARSHOT_AGENT_KEY: (await room.earshot.newAgent()).key });
  const agent = workstation.start('node', example, meeting.link);
  await until(async () => (await meeting.api('GET', '/subscriptions')).subscriptions.length === 1);
  await meeting.say('one');
  await (await meeting.seat('Ann')).send('two');
  await meeting.api('POST', '/close');
  expect([await agent.exited, agent.stderr]).toEqual([0, '']);
  expect(jsonLines(agent.stdout)).toEqual([
    { from: 'manager', text: 'one' },
    { from: 'Ann', text: 'two' },
  ]);
});
