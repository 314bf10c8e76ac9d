import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { failure, jsonLines, run, scratchFolder, start } from './support/command.ts';
import { useRoom } from './support/room.ts';
import { range, until } from './support/until.ts';

const room = useRoom();

const textsIn = (lines: string) => jsonLines(lines).map(({ text }) => text);

async function seated() {
  const meeting = await room.earshot.newMeeting();
  const ann = await meeting.seat('Ann');
  const folder = scratchFolder();
  const env = { EARSHOT_URL: room.earshot.url, EARSHOT_AGENT_KEY: ann.agent.key, FOLDER: folder, TMPDIR: folder };
  return { meeting, ann, folder, env };
}

describe('runs of listen --exec never overlap', () => {
  /** Each run leaves a daemon behind, and lasts until the test opens the gate. Both end when the folder goes. */
  const GATED = `cd "$FOLDER"; exec >/dev/null 2>&1; echo start >> log
    (while [ -e log ]; do sleep 0.1; done) &
    while [ -e log ] && [ ! -e gate ]; do sleep 0.05; done; echo end >> log`;

  test.each([true, false])('after kill -9, with a state file: %s', async (withState) => {
    const { meeting, ann, folder, env } = await seated();
    const args = ['listen', ann.id, '--exec', GATED, ...(withState ? ['--state', join(folder, 'place')] : [])];
    const log = () => readFileSync(join(folder, 'log'), 'utf8').trim().split('\n');
    const first = start(args, env);
    const openGate = () => writeFileSync(join(folder, 'gate'), '');
    onTestFinished(openGate);
    await meeting.say('one');
    await until(log);
    first.process.kill('SIGKILL');
    await until(() => !first.running);

    const second = start(args, env);
    await until(() => second.stderr.includes('still going') || log().length > 1);
    openGate();
    await until(() => log().length === 4);
    expect(log()).toEqual(['start', 'end', 'start', 'end']);
  });

  test('a second listener on a state file is refused, by any path to it, and takes no seat', async () => {
    const { meeting, folder, env } = await seated();
    const [file, alias] = [join(folder, 'place'), join(folder, 'alias')];
    const pair = range(2).map(() => start(['listen', meeting.link, '--state', file, '--exec', 'cat'], env));
    const refused = await until(() => pair.find(({ running }) => !running));
    expect([await refused.exited, refused.stderr]).toEqual([1, expect.stringContaining('Another listener')]);
    await until(() => existsSync(file));
    symlinkSync(file, alias);
    expect(await run(['listen', meeting.link, '--state', alias], env)).toEqual(failure(1, 'Another listener'));
    expect((await meeting.api('GET')).seats).toMatchObject([{ name: 'Ann' }, { name: 'Listener' }]);
  });
});

describe('listen --once', () => {
  test('waits for news, prints it and exits, and with --state goes on from there', async () => {
    const { meeting, ann, folder, env } = await seated();
    const args = ['listen', ann.id, '--once', '--state', join(folder, 'place')];
    const first = start(args, env);
    await until(() => first.stderr.includes('is listening'));
    await ann.send('my own');
    await meeting.say('one');
    expect([await first.exited, textsIn(first.stdout)]).toEqual([0, ['one']]);

    const waiting = range(40).map((index) => `${index} ${'x'.repeat(5000)}`);
    for (const text of waiting) await meeting.say(text);
    expect(textsIn((await run(args, env)).stdout)).toEqual(waiting);

    await meeting.api('POST', '/close');
    const last = await run(args, env);
    expect([last.code, jsonLines(last.stdout)]).toMatchObject([0, [{ kind: 'closed' }]]);
    expect(await run(args, env)).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('closed') });
  });

  test('without --state, runs the command once and names the cursor to go on from', async () => {
    const { meeting, ann, env } = await seated();
    await meeting.say('one');
    const { code, stdout, stderr } = await run(['listen', ann.id, '--once', '--exec', 'cat'], env);
    expect([code, textsIn(stdout)]).toEqual([0, ['one']]);
    expect(stderr).toContain(`--cursor ${jsonLines(stdout)[0].cursor}.`);
  });
});

test('listen --codex says what is wrong with its thread, or that Codex is missing', async () => {
  const { meeting, ann, folder, env } = await seated();
  const thread = '019b74f5-a7d5-7121-ac48-8e66cd2bdc92';
  const listen = (...args: string[]) => run(['listen', ann.id, ...args], { ...env, PATH: folder, CODEX_HOME: folder });
  await meeting.say('one');
  expect(await listen('--codex', 'last')).toEqual(failure(2, 'UUID'));
  expect(await listen('--codex', thread, '--exec', 'cat')).toEqual(failure(2, 'cannot be used with'));
  expect(await listen('--codex', thread)).toMatchObject({ code: 1, stderr: expect.stringContaining('on PATH') });
});
