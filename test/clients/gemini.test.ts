import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { useRoom } from '../support/room.ts';
import { recipe } from './manual.ts';
import { GOOGLE, resultIn, ScriptedModel } from './model.ts';
import { Workstation } from './workstation.ts';

const room = useRoom();

const SETTINGS = {
  // Without a model's name, it first asks another model to choose one.
  model: { name: 'scripted' },
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};

test('Gemini CLI joins, hears by long poll and answers', async () => {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const model = await ScriptedModel.start(GOOGLE);
  const workstation = new Workstation({
    EARSHOT_AGENT_KEY: (await room.earshot.newAgent()).key,
    LINK: meeting.link,
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: 'made-up',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
  });
  workstation.write('.gemini/settings.json', JSON.stringify(SETTINGS));
  const output = workstation.run('bash', '-e', '-c', recipe('Gemini CLI', room.earshot.url));

  expect(await model.prompted()).toContain(meeting.link);
  const { seat, after } = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Gemini' }));
  const heard = model.call('meeting_wait', { seat, after });
  await room.earshot.holding('long_poll', 1);
  await ann.send('Which port?');
  expect(textsOf(resultIn(await heard))).toEqual(['Which port?']);
  await model.call('meeting_send', { seat, text: '8443.' });
  expect(textsOf(await ann.wait(ann.joined.after))).toEqual(['8443.']);
  await model.endTurn('Answered.');
  expect(await output).toContain('Answered.');
});
