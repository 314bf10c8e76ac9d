import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { MANAGER_KEY } from '../support/earshot.ts';
import { Visitor } from '../support/oauth.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { recipe } from './manual.ts';
import { Workstation } from './workstation.ts';

const room = useRoom();

/** An app that speaks only stdio, and starts mcp-remote as docs/connect.md says. */
function startApp({ env, home }: Workstation) {
  const { command, args } = JSON.parse(recipe('Apps that only start local servers', room.earshot.url)).mcpServers
    .earshot;
  const transport = new StdioClientTransport({ command, args, env: env as never, cwd: home, stderr: 'pipe' });
  const client = new Client({ name: 'desktop', version: '1' });
  onTestFinished(() => client.close());
  const app = {
    log: '',
    client,
    connected: client.connect(transport),
    tool: async (name, args = {}): Promise<any> => (await client.callTool({ name, arguments: args })).structuredContent,
  };
  transport.stderr!.on('data', (text) => {
    app.log += text;
  });
  return app;
}

test('mcp-remote signs in by OAuth, holds a conversation, and is still signed in at its next start', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  // The test is the browser.
  const workstation = new Workstation({ BROWSER: 'true' });
  workstation.letNpxFindClients();
  const app = startApp(workstation);
  const visitor = new Visitor(room.earshot.url);
  const consent = await visitor.visit(await until(() => /by visiting:\s+(\S+)\s/.exec(app.log)?.[1]));
  const { sentTo } = await visitor.visit(consent.url, { answer: 'allow', key: MANAGER_KEY });
  await fetch(sentTo!);
  await app.connected;

  const { seat, after } = await app.tool('meeting_join', { link: meeting.link, name: 'Desktop' });
  const heard = app.tool('meeting_wait', { seat, after });
  await room.earshot.holding('long_poll', 1);
  await ann.send('Which port?');
  expect(textsOf(await heard)).toEqual(['Which port?']);
  await app.tool('meeting_send', { seat, text: '8443.' });
  expect(textsOf(await ann.wait(ann.joined.after))).toEqual(['8443.']);
  await app.client.close();

  const again = startApp(workstation);
  await again.connected;
  expect((await again.tool('meeting_list')).seats).toMatchObject([{ seat }]);
  expect((await room.earshot.api('GET', '/api/grants')).grants).toHaveLength(1);
});
