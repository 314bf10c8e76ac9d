import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { jsonLines } from '../support/command.ts';
import { CLI } from '../support/earshot.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { OPENAI, resultIn, ScriptedModel } from './model.ts';
import { WAKE, Workstation } from './workstation.ts';

const room = useRoom();

/** Its last table is the one in docs/connect.md. */
const config = (modelUrl: string) => `
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"

[mcp_servers.earshot]
url = "${room.earshot.url}/mcp"
bearer_token_env_var = "EARSHOT_AGENT_KEY"
default_tools_approval_mode = "approve"
`;

test('Codex holds a conversation, ends its turn, and is woken through "earshot listen"', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const model = await ScriptedModel.start(OPENAI);
  const { key } = await room.earshot.newAgent();
  const workstation = new Workstation({ EARSHOT_AGENT_KEY: key, EARSHOT_URL: room.earshot.url });
  workstation.write('.codex/config.toml', config(model.url));
  await workstation.run('git', 'init');

  const output = workstation.run('codex', 'exec', '--json', `Join ${meeting.link}`);
  expect(await model.prompted()).toContain(meeting.link);
  expect(JSON.stringify(model.requests[0]!.body)).toContain('meeting_wait');
  const { seat, after } = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Codex' }));
  const waited = model.call('meeting_wait', { seat, after });
  await room.earshot.holding('long_poll', 1);
  await ann.send('Which port?');
  const view = resultIn(await waited);
  expect(textsOf(view)).toEqual(['Which port?']);
  await model.call('meeting_send', { seat, text: '8443.' });
  expect(textsOf(await ann.wait(view.after))).toEqual(['8443.']);
  await model.call('meeting_read', { seat, after: view.after });
  await model.endTurn('Answered.');
  const thread = jsonLines(await output)[0].thread_id;

  const wake = `codex exec resume ${thread} "${WAKE}" < /dev/null`;
  const listener = workstation.start(process.execPath, CLI, 'listen', seat, '--exec', wake);
  await until(() => listener.stderr.includes('is listening'));
  expect(model.idle).toBe(true);
  const { after: beforeNews } = await ann.read();
  await ann.send('And the host?');
  const prompt = await model.prompted();
  expect(prompt).toContain(WAKE);
  expect(prompt).not.toContain('And the host?');
  expect(JSON.stringify(model.requests.at(-1)!.body)).toContain('Which port?');
  expect(textsOf(resultIn(await model.call('meeting_read', { seat })))).toContain('And the host?');
  await model.call('meeting_send', { seat, text: 'localhost.' });
  await model.endTurn('Answered again.');
  expect(textsOf(await ann.wait(beforeNews))).toEqual(['localhost.']);

  await meeting.api('POST', '/close');
  expect(resultIn(await model.call('meeting_read', { seat })).meeting.status).toBe('closed');
  await model.endTurn('It is over.');
  expect(await listener.exited).toBe(0);
});
