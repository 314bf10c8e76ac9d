import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textsOf } from '../support/agent.ts';
import { jsonLines } from '../support/command.ts';
import { CLI } from '../support/earshot.ts';
import { useRoom } from '../support/room.ts';
import { until } from '../support/until.ts';
import { codexConfig, connectCodex } from './connected.ts';
import { resultIn } from './model.ts';

const room = useRoom();

/** A Codex that is connected as docs/connect.md says, and a meeting with Ann in it. */
async function connected() {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const { model, workstation } = await connectCodex(room.earshot);

  /** Waits for the model to be woken, and checks that `text` reached it as a tool's result and in no other way. */
  async function wokenWith(text: string) {
    const shown = await model.prompted();
    const carriers = model.requests.at(-1)!.body.input.filter((item) => JSON.stringify(item).includes(text));
    expect(carriers).toMatchObject([{ type: 'function_call_output' }]);
    return resultIn(shown);
  }
  const listen = (seat: string, thread: string) =>
    workstation.start(process.execPath, CLI, 'listen', seat, '--codex', thread);
  return { meeting, ann, model, workstation, wokenWith, listen };
}

test('Codex holds a conversation, ends its turn, and is woken by "earshot listen --codex"', async () => {
  const { meeting, ann, model, workstation, wokenWith, listen } = await connected();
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

  const listener = listen(seat, jsonLines(await output)[0].thread_id);
  await until(() => listener.stderr.includes('is listening'));
  expect(model.idle).toBe(true);
  const { after: beforeNews } = await ann.read();
  await ann.send('And the host?');
  expect((await wokenWith('And the host?')).messages).toMatchObject([{ seat, from: 'Ann', text: 'And the host?' }]);
  expect(JSON.stringify(model.requests.at(-1)!.body)).toContain('Which port?');
  await model.call('meeting_send', { seat, text: 'localhost.' });
  await model.endTurn('Answered again.');
  expect(textsOf(await ann.wait(beforeNews))).toEqual(['localhost.']);

  await meeting.api('POST', '/close');
  expect(resultIn(await model.prompted()).messages).toMatchObject([{ kind: 'closed' }]);
  expect(JSON.stringify(model.requests.at(-1)!.body)).toContain('And the host?');
  await model.endTurn('It is over.');
  expect(await listener.exited).toBe(0);
});

test('the listener waits for a "codex exec" that is still running, and approves nothing for Codex', async () => {
  const { meeting, ann, model, workstation, wokenWith, listen } = await connected();
  const codex = workstation.start('codex', 'exec', '--json', `Join ${meeting.link}`);
  codex.process.stdin!.end();
  const { seat } = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Codex' }));
  const listener = listen(seat, jsonLines(codex.stdout)[0].thread_id);
  await ann.send('Are you there?');
  await until(() => listener.stderr.includes('Another Codex process'));
  const asking = codexConfig(room.earshot, model.url).replace('"approve"', '"prompt"');
  workstation.write('.codex/config.toml', asking);
  await model.endTurn('Joined.');
  await wokenWith('Are you there?');
  expect(await model.call('meeting_send', { seat, text: 'Unapproved.' })).toContain('rejected');
  await model.endTurn('I may not.');
  expect(textsOf(await ann.read())).not.toContain('Unapproved.');

  const lost = listen(seat, '019b74f5-a7d5-7121-ac48-8e66cd2bdc92');
  expect([await lost.exited, lost.stderr]).toEqual([1, expect.stringContaining('Codex refused')]);
});

test('a Codex that is open in a terminal is woken there', async () => {
  const { meeting, ann, model, workstation, wokenWith, listen } = await connected();
  workstation.write(
    '.codex/config.toml',
    `${codexConfig(room.earshot, model.url)}\n[projects."${workstation.home}"]\ntrust_level = "trusted"`,
  );
  // Codex would start this daemon itself, and leave it running.
  workstation.start('codex', 'app-server', '--listen', 'unix://');
  await until(() => existsSync(join(workstation.home, '.codex/app-server-control/app-server-control.sock')));
  const open = `stty rows 50 cols 120; TERM=xterm exec codex 'Join ${meeting.link}'`;
  const terminal = workstation.start('script', '--quiet', '--command', open, '/dev/null');
  const { seat } = resultIn(await model.call('meeting_join', { link: meeting.link, name: 'Codex' }));
  await model.endTurn('Joined.');
  await until(() => terminal.stdout.includes('Joined.'));

  listen(seat, model.requests[0]!.body.prompt_cache_key);
  for (const word of ['Alpha', 'Bravo']) {
    await ann.send(`Say ${word}.`);
    await wokenWith(`Say ${word}.`);
    await model.endTurn(`${word}!`);
    await until(() => terminal.stdout.includes(`${word}!`));
  }
});
