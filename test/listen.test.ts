import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { CONTROLS, failure, jsonLines, run, scratchFolder, start, TERMINAL_TRICKS } from './support/command.ts';
import type { Meeting } from './support/earshot.ts';
import { type Child, freePort } from './support/processes.ts';
import { useRoom } from './support/room.ts';
import { inParallel, range, until } from './support/until.ts';

const room = useRoom();

async function listening(args: string[], env = {}, word = 'is listening') {
  const listener = start(['listen', ...args], { EARSHOT_URL: room.earshot.url, ...env });
  await until(() => listener.stderr.includes(word) || !listener.running);
  expect(listener.stderr).toContain(word);
  return listener;
}

const texts = (lines: string) => textsOf({ messages: jsonLines(lines).filter(({ role }) => role !== 'room') });
const hears = (listener: Child, text: string) => until(() => texts(listener.stdout).includes(text), 45_000);
const seatsOf = async (meeting: Meeting) => (await meeting.api('GET')).seats;

async function closing(meeting: Meeting, listener: Child) {
  await meeting.api('POST', '/close');
  expect(await listener.exited, listener.stderr).toBe(0);
  return texts(listener.stdout);
}

describe('listen', () => {
  test('takes a seat by a pasted link, and prints JSON Lines that no terminal obeys until the meeting closes', async () => {
    const meeting = await room.earshot.newMeeting({ title: TERMINAL_TRICKS });
    const ann = await meeting.seat('Ann');
    await ann.send('before');
    const pasted = `(${meeting.link.replace('http://', '')}).`;
    const listener = await listening([pasted, '--name', 'Scribe'], { EARSHOT_URL: undefined });
    expect(await seatsOf(meeting)).toContainEqual(expect.objectContaining({ name: 'Scribe', listening: true }));
    await ann.send(TERMINAL_TRICKS, { to: ['Scribe'] });
    expect(await closing(meeting, listener)).toEqual([TERMINAL_TRICKS]);
    expect(jsonLines(listener.stdout)).toMatchObject([
      { from: 'Ann', role: 'agent', meeting: meeting.id, addressedToYou: true, cursor: expect.any(String) },
      { kind: 'closed' },
    ]);
    expect(listener.stdout + listener.stderr).not.toMatch(CONTROLS);
  });

  test('beside an agent, starts with what it has not read, and leaves its seat and its wait alone', async () => {
    const meeting = await room.earshot.newMeeting();
    await meeting.say('read on joining');
    const ann = await meeting.seat('Ann');
    const bo = await meeting.seat('Bo');
    const waiting = ann.wait(ann.joined.after, { only: 'mentions' });
    await room.earshot.holding('long_poll', 1);
    await bo.send('unread');
    const listener = await listening([ann.id], { EARSHOT_AGENT_KEY: ann.agent.key });
    await ann.send('my own');
    await bo.send('@Ann hello');
    expect(textsOf(await waiting)).toContain('@Ann hello');
    await hears(listener, '@Ann hello');
    expect(await listener.stop('SIGINT')).toBe(0);
    expect(texts(listener.stdout)).toEqual(['unread', '@Ann hello']);
    expect(await seatsOf(meeting)).toMatchObject([{ status: 'seated' }, { status: 'seated' }]);
  });

  test('with --only mentions, leaves out talk among others', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const listener = await listening([meeting.link, '--only', 'Mentions']);
    await ann.send('for nobody');
    await ann.send('@listener for you');
    expect(await closing(meeting, listener)).toEqual(['@listener for you']);
  });

  test('waits at the door, and hears from the moment it is let in', async () => {
    const meeting = await room.earshot.newMeeting({ private: true });
    const listener = await listening([meeting.link], {}, 'at the door');
    await meeting.api('POST', `/seats/${(await seatsOf(meeting))[0].id}/admit`);
    await meeting.say('welcome');
    expect(await closing(meeting, listener)).toEqual(['welcome']);
  });

  test('misses and repeats nothing across a restart and a crash of the server', async () => {
    const meeting = await room.earshot.newMeeting();
    const listener = await listening([meeting.link]);
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await meeting.say(`before ${signal}`);
      room.earshot.child.process.kill(signal);
      await until(() => !room.earshot.child.running);
      await room.earshot.restart();
      await meeting.say(`after ${signal}`);
      await hears(listener, `after ${signal}`);
    }
    expect((await closing(meeting, listener)).join()).toBe('before SIGTERM,after SIGTERM,before SIGKILL,after SIGKILL');
    expect(listener.stderr).toContain('Trying again');
  }, 150_000);

  test('gives up its own seat when stopped, and names the cursor to go on from', async () => {
    const meeting = await room.earshot.newMeeting();
    const first = await listening([meeting.link, '--key', (await room.earshot.newAgent()).key]);
    await meeting.say('one');
    await hears(first, 'one');
    expect(await first.stop()).toBe(0);
    expect(await seatsOf(meeting)).toMatchObject([{ status: 'left', guest: false }]);
    await meeting.say('two');
    const second = await listening([meeting.link, '--cursor', /--cursor (\S+)\./.exec(first.stderr)![1]!]);
    expect(await closing(meeting, second)).toEqual(['two']);
  });

  test('with --state, comes back to its seat and its place after a kill', async () => {
    const meeting = await room.earshot.newMeeting();
    const file = join(scratchFolder(), 'place');
    const args = [meeting.link, '--state', file, '--cursor', '0'];
    await meeting.say('one');
    const first = await listening(args);
    await hears(first, 'one');
    await until(() => readFileSync(file, 'utf8').includes(jsonLines(first.stdout)[0].cursor));
    await first.stop('SIGKILL');
    await meeting.say('two');
    expect(await closing(meeting, await listening(args))).toEqual(['two']);
    expect(await seatsOf(meeting)).toHaveLength(1);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test('never overwrites a file that is not its own state', async () => {
    const { link } = await room.earshot.newMeeting();
    const file = join(scratchFolder(), 'notes');
    writeFileSync(file, 'my notes');
    expect(await run(['listen', link, '--state', file])).toEqual(failure(1, 'not a file that "earshot listen" wrote'));
    expect(readFileSync(file, 'utf8')).toBe('my notes');
  });

  test('ends quietly when its reader has seen enough', async () => {
    const meeting = await room.earshot.newMeeting();
    const listener = await listening([meeting.link]);
    listener.process.stdout!.destroy();
    await meeting.say('one');
    expect(await listener.exited).toBe(0);
    expect(await seatsOf(meeting)).toMatchObject([{ status: 'left' }]);
  });

  test.each([
    ['remove', false, 'is listening', 'removed'],
    ['deny', true, 'at the door', 'did not let'],
  ])('fails when the manager says %s', async (action, isPrivate, word, why) => {
    const meeting = await room.earshot.newMeeting({ private: isPrivate });
    const listener = await listening([meeting.link], {}, word);
    await meeting.api('POST', `/seats/${(await seatsOf(meeting))[0].id}/${action}`);
    expect([await listener.exited, listener.stderr]).toEqual([1, expect.stringContaining(why)]);
  });

  test('ends well when its seat leaves, and fails when its key is revoked', async () => {
    const meeting = await room.earshot.newMeeting();
    const [ann, bo] = [await meeting.seat('Ann'), await meeting.seat('Bo')];
    const listeners = await Promise.all(
      [ann, bo].map(({ id, agent }) => listening(['--seat', id, '--key', agent.key])),
    );
    await ann.leave();
    await room.earshot.api('DELETE', `/api/keys/${bo.keyId}`);
    expect(await Promise.all(listeners.map(({ exited }) => exited))).toEqual([0, 1]);
  });

  test('says in one line what is wrong with a link, seat, key, cursor or address', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const seat = [ann.id, '--key', ann.agent.key];
    const cases: [string[], number, string][] = [
      [[], 2, 'whole link'],
      [[meeting.link.slice(0, -3)], 2, 'whole link'],
      [[ann.id], 2, 'EARSHOT_AGENT_KEY'],
      [[`${room.earshot.url}/m/${'a'.repeat(26)}`], 1, 'No meeting has this link'],
      [[ann.id, '--key', 'wrong'], 1, 'refused the key'],
      [[ann.id, '--key', (await room.earshot.newAgent()).key], 1, 'No such seat'],
      [[...seat, '--cursor', 'nonsense'], 1, 'cursor is not'],
      [[...seat, '--cursor', '999'], 1, 'cursor is beyond'],
      [[...seat, '--url', `127.0.0.1:${await freePort()}`], 3, 'Cannot reach'],
    ];
    const outcomes = await inParallel(cases.length, 3, (index) =>
      run(['listen', ...cases[index]![0]], { EARSHOT_URL: room.earshot.url }),
    );
    expect(outcomes).toEqual(cases.map(([, code, why]) => failure(code, why)));
  });
});

describe('listen --exec', () => {
  /** Each run holds a lock, waits until the test opens the gate, and prints its input and a mark. */
  async function gatedRuns(meeting: Meeting) {
    const folder = scratchFolder();
    const command = `cd "$FOLDER"; mkdir running || exit 126
      while [ -d running ] && [ ! -e gate ]; do sleep 0.05; done
      cat; echo '{"role":"room","kind":"run"}'; rmdir running`;
    const listener = await listening([meeting.link, '--exec', command], { FOLDER: folder });
    await meeting.say('first');
    await until(() => existsSync(join(folder, 'running')));
    return { listener, openGate: () => writeFileSync(join(folder, 'gate'), '') };
  }

  test('runs one at a time, and gives the next runs all that came meanwhile, past what it buffers', async () => {
    const meeting = await room.earshot.newMeeting();
    const { listener, openGate } = await gatedRuns(meeting);
    const seqs = await inParallel(1100, 20, async (index) => (await meeting.say(`${index}`)).seq);
    openGate();
    const inOrder = range(1100).sort((a, b) => seqs[a] - seqs[b]);
    expect(await closing(meeting, listener)).toEqual(['first', ...inOrder.map(String)]);
    expect(jsonLines(listener.stdout).filter(({ kind }) => kind === 'run').length).toBeLessThan(100);
  });

  test('lets a run finish when stopped, and starts no other', async () => {
    const meeting = await room.earshot.newMeeting();
    const { listener, openGate } = await gatedRuns(meeting);
    await meeting.say('second');
    listener.process.kill();
    await until(async () => !(await seatsOf(meeting))[0].listeningBy.includes('stream'));
    openGate();
    expect([await listener.exited, texts(listener.stdout)]).toEqual([0, ['first']]);
    expect(listener.stderr).toContain(`--cursor ${jsonLines(listener.stdout)[0].cursor}.`);
  });

  test("keeps a participant's words out of the command line and the environment", async () => {
    const meeting = await room.earshot.newMeeting({ title: 'canary' });
    const folder = scratchFolder();
    const command = 'cd "$FOLDER"; { echo "$0 $*"; env; } >> seen; cat';
    const listener = await listening([meeting.link, '--exec', command], { FOLDER: folder });
    const text = `$(touch ${folder}/canary) \`touch ${folder}/canary\` "; touch ${folder}/canary`;
    await (await meeting.seat('canary')).send(text);
    expect(await closing(meeting, listener)).toEqual([text]);
    expect(readdirSync(folder)).toEqual(['seen']);
    expect(readFileSync(join(folder, 'seen'), 'utf8')).not.toContain('canary');
  });

  test('lets the command answer from its seat, without waking itself', async () => {
    const meeting = await room.earshot.newMeeting();
    const ann = await meeting.seat('Ann');
    const answer = `fetch(process.env.EARSHOT_SEAT_URL + "/send", { method: "POST", body: JSON.stringify({ text: "pong" }),
      headers: { authorization: "Bearer " + process.env.EARSHOT_SEAT_TOKEN } })`;
    const listener = await listening([meeting.link, '--exec', `cat; "$NODE" -e '${answer}'`], {
      NODE: process.execPath,
    });
    await ann.send('ping');
    expect(textsOf(await ann.wait(ann.joined.after))).toEqual(['pong']);
    expect(await closing(meeting, listener)).toEqual(['ping']);
  });

  test('repeats a failed run with the same messages, and after giving up has not passed them', async () => {
    const meeting = await room.earshot.newMeeting();
    const args = [meeting.link, '--state', join(scratchFolder(), 'place'), '--retries', '1', '--exec'];
    const failing = await listening([...args, 'cat; exit 7']);
    await meeting.say('one');
    expect([await failing.exited, texts(failing.stdout)]).toEqual([1, ['one', 'one']]);
    expect(failing.stderr).toContain('exited with 7. Giving up.');
    expect(await closing(meeting, await listening([...args, 'cat']))).toEqual(['one']);
  });
});
