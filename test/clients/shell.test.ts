import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { jsonLines } from '../support/command.ts';
import { CLI, MANAGER_KEY } from '../support/earshot.ts';
import { useRoom } from '../support/room.ts';
import { recipe } from './manual.ts';
import { Workstation } from './workstation.ts';

const room = useRoom();

test("the page's first commands make a key, with which curl speaks and hears through /mcp", async () => {
  const { url } = room.earshot;
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const script = [
    `earshot() { node '${CLI}' "$@"; }`,
    recipe('Connecting agents', url).replace('esm_…', MANAGER_KEY),
    recipe('Raw HTTP to /mcp', url),
  ];
  const output = new Workstation({ EARSHOT_URL: url, LINK: meeting.link }).run('bash', '-e', '-c', script.join('\n'));
  expect(textsOf(await ann.wait(ann.joined.after))).toEqual(['Hello']);
  await room.earshot.holding('long_poll', 1);
  await ann.send('Welcome.');
  expect(textsOf(jsonLines(await output).at(-1))).toEqual(['Welcome.']);
});
