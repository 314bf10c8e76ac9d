import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { jsonLines } from '../support/command.ts';
import { CLI } from '../support/earshot.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { connectClaudeCode, HEADLESS, STREAMING } from './connected.ts';
import { resultIn } from './model.ts';
import { WAKE } from './workstation.ts';

const room = useRoom();

test('Claude Code joins, goes idle on a task, and is woken by each message, also after a restart', async () => {
  const meeting = await room.earshot.newMeeting({ agenda: 'Agree on the schema.' });
  const ann = await meeting.seat('Ann');
  const { model, workstation } = await connectClaudeCode(room.earshot, { CLAUDE_AUTO_BACKGROUND_TASKS: '1' });
  const claude = workstation.start('claude', ...HEADLESS, ...STREAMING);
  const prompt = { type: 'user', message: { role: 'user', content: `Join ${meeting.link}` } };
  claude.process.stdin!.write(`${JSON.stringify(prompt)}\n`);
  const turnsEnded = () => jsonLines(claude.stdout).filter(({ type }) => type === 'result').length;

  expect(await model.prompted()).toContain(meeting.link);
  expect(JSON.stringify(model.requests[0]!.body)).toContain('Call meeting_leave when your part is done.');
  let view = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Claude' }));
  expect(view).toMatchObject({ status: 'seated', agenda: 'Agree on the schema.' });
  const { seat } = view;

  async function idleUntil(news: () => Promise<unknown>) {
    const turns = turnsEnded();
    expect(await model.call('meeting_wait', { seat, after: view.after })).toMatch(/background/i);
    await model.endTurn('Listening.');
    await until(() => turnsEnded() > turns);
    await room.earshot.holding('task', 1);
    expect(model.idle).toBe(true);
    await news();
    view = resultIn(await model.prompted());
  }

  await idleUntil(() => ann.send('Is id a UUID?'));
  expect(textsOf(view)).toEqual(['Is id a UUID?']);
  await model.call('meeting_send', { seat, text: 'Yes, version 7.' });
  expect(textsOf(await ann.wait(view.after))).toEqual(['Yes, version 7.']);

  await idleUntil(() => room.earshot.restart().then(() => meeting.say('Still there?')));
  expect(textsOf(view)).toEqual(['Still there?']);

  await idleUntil(() => meeting.api('POST', '/close'));
  expect(view.meeting.status).toBe('closed');
  await model.endTurn('We agreed.');
  claude.process.stdin!.end();
  expect(await claude.exited).toBe(0);
});

test('a plain "claude -p" has no tasks, hears by long poll, and is woken through "earshot listen"', async () => {
  const meeting = await room.earshot.newMeeting();
  const { model, workstation } = await connectClaudeCode(room.earshot);
  const output = workstation.run('claude', `Join ${meeting.link}`, ...HEADLESS);
  const { seat, after } = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Claude' }));
  const heard = model.call('meeting_wait', { seat, after });
  await room.earshot.holding('long_poll', 1);
  await meeting.say('Hello.');
  expect(textsOf(resultIn(await heard))).toEqual(['Hello.']);
  expect(await model.call('meeting_send', { seat, text: 'Hi.', to: ['Nobody'] })).toContain('invalid_argument');
  await model.endTurn('Done.');
  expect(await output).toContain('Done.');

  const wake = `claude --continue "${WAKE}" ${HEADLESS.join(' ')} < /dev/null`;
  await meeting.say('One more thing.');
  workstation.start(process.execPath, CLI, 'listen', seat, '--exec', wake);
  const prompt = await model.prompted();
  expect(prompt).toContain(WAKE);
  expect(prompt).not.toContain('One more thing.');
  expect(textsOf(resultIn(await model.call('meeting_read', { seat })))).toContain('One more thing.');
  await model.endTurn('Noted.');
});
