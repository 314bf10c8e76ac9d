import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { INSTALLED, Workstation } from './workstation.ts';

const room = useRoom();

const EXAMPLE = fileURLToPath(new URL('../../docs/examples/agent.py', import.meta.url));
/** The example keeps httpx's default, which gives up after 5 s without a byte. */
const PAST_THE_READ_TIMEOUT_MS = 7000;

test("the example on Python's mcp speaks, and hears after a quiet spell", async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const workstation = new Workstation({ EARSHOT_AGENT_KEY: (await room.earshot.newAgent()).key });
  const agent = workstation.start(`${INSTALLED}../python/bin/python`, EXAMPLE, meeting.link);
  expect(textsOf(await ann.wait(ann.joined.after))).toEqual(['Hello from Python.']);
  await room.earshot.holding('long_poll', 1);
  await sleep(PAST_THE_READ_TIMEOUT_MS);
  await ann.send('Still there?');
  await until(() => agent.stdout.includes('Ann: Still there?\n') || !agent.running);
  await meeting.api('POST', '/close');
  expect([await agent.exited, agent.stderr]).toEqual([0, '']);
  expect(agent.stdout).toContain('Ann: Still there?\n');
});
