import { expect, test } from 'vitest';
import { jsonLines } from '../support/command.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { connectClaudeCode, connectCodex, HEADLESS, STREAMING } from './connected.ts';
import { resultIn } from './model.ts';

const room = useRoom();

test('Claude Code assigns work and goes idle, Codex does it, and Claude Code is woken once, with the result', async () => {
  const { link } = await room.earshot.newMeeting();
  const codex = await connectCodex(room.earshot);
  const codexRun = codex.workstation.run('codex', 'exec', '--json', `Join ${link}`);
  const codexView = resultIn(await codex.model.call('meeting_join', { link, name: 'Codex' }));
  const work = async (assignment: number, action: string, text?: string) =>
    resultIn(await codex.model.call('meeting_work', { seat: codexView.seat, assignment, action, text }));

  const { model, workstation } = await connectClaudeCode(room.earshot, { CLAUDE_AUTO_BACKGROUND_TASKS: '1' });
  const claude = workstation.start('claude', ...HEADLESS, ...STREAMING);
  claude.process.stdin!.write(
    `${JSON.stringify({ type: 'user', message: { role: 'user', content: `Join ${link}` } })}\n`,
  );
  const { seat, after } = resultIn(await model.call('meeting_join', { link, name: 'Claude' }));

  /** Ends the turn, and waits until Claude Code holds a poll for the assignment and one for its wait. */
  async function goIdle() {
    const turnsEnded = () => jsonLines(claude.stdout).filter(({ type }) => type === 'result').length;
    const turns = turnsEnded();
    await model.endTurn('Waiting.');
    await until(() => turnsEnded() > turns);
    await room.earshot.holding('task', 2);
  }
  const assign = (title: string) =>
    model.call('meeting_assign', { seat, title, text: 'Keep the API.', to: 'Codex', wait: true });

  expect(await assign('Port the parser')).toMatch(/background/i);
  expect(await model.call('meeting_wait', { seat, after })).toMatch(/background/i);
  await goIdle();

  const heard = resultIn(await codex.model.call('meeting_wait', { seat: codexView.seat, after: codexView.after }));
  expect(heard.messages).toMatchObject([{ from: 'Claude', assignment: 1 }]);
  expect(await work(1, 'claim')).toMatchObject({ status: 'working', owner: 'Codex', text: 'Keep the API.' });
  await work(1, 'checkpoint', 'The lexer is done.');
  expect(model.idle).toBe(true);
  await work(1, 'complete', 'Ported, and all 212 tests pass.');
  expect(resultIn(await model.prompted())).toMatchObject({ assignment: 1, result: 'Ported, and all 212 tests pass.' });

  // The wait is still held after this, so the result did not end it too. A failure's reason reaches the model as well.
  await assign('Port the printer');
  await goIdle();
  await work(2, 'claim');
  expect(model.idle).toBe(true);
  await work(2, 'fail', 'The printer needs unsafe code.');
  expect(await model.prompted()).toContain('The printer needs unsafe code.');
  await model.endTurn('One of two.');
  await codex.model.endTurn('Finished.');
  await codexRun;
  await room.earshot.holding('task', 1);
  expect(model.idle).toBe(true);
});
