import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Agent } from './support/agent.ts';
import { CONTROLS, failure, jsonLines, run, scratchFolder, start, TERMINAL_TRICKS } from './support/command.ts';
import { Earshot, MANAGER_KEY } from './support/earshot.ts';
import { freePort } from './support/processes.ts';
import { useRoom } from './support/room.ts';
import { until } from './support/until.ts';

const room = useRoom({ EARSHOT_RETRY_DELAYS_MS: '20,20' });

const env = () => ({ EARSHOT_URL: room.earshot.url, EARSHOT_MANAGER_KEY: MANAGER_KEY });
const earshot = (...args: string[]) => run(args, env());

async function output(...args: string[]) {
  const { code, stdout, stderr } = await earshot(...args);
  expect(code, stderr).toBe(0);
  return stdout.trimEnd();
}
const json = async (...args: string[]) => JSON.parse(await output(...args, '--json'));

describe('the command', () => {
  test.each(['listen', 'meeting', 'meeting create', 'key', 'user', 'reset-key', 'demo'])(
    '%s has --help',
    async (name) => {
      expect(await output(...name.split(' '), '--help')).toContain(`Usage: earshot ${name} `);
    },
  );

  test('loads nothing of the server or the MCP client for a short command', async () => {
    const { code, stderr } = await run(['meeting', 'list'], { ...env(), NODE_DEBUG: 'esm' });
    const loaded = new Set(stderr.match(/(?<=Storing file:\S*\/node_modules\/)[\w@-]+/g));
    expect([code, [...loaded].sort()]).toEqual([0, ['commander', 'nanoid']]);
  });

  test.each([
    [['meting'], 'unknown command.*Did you mean meeting'],
    [['meeting', 'create'], 'missing required argument'],
    [['meeting', 'create', 'x', '--budget', 'lots'], 'whole number'],
    [['meeting', 'list', '--url', 'ftp://x'], 'not an address'],
    [['meeting', 'list', '--key', ' '], 'set EARSHOT_MANAGER_KEY'],
    [['meeting', 'list', '--key', 'cut short…'], 'characters that no key has'],
    [['meeting', 'update', 'mtg_aaaaaaaaaaaa'], 'Say what to change'],
  ])('exits with 2 and one line for %j', async (args, why) => {
    expect(await earshot(...args)).toEqual(failure(2, why));
  });

  test('exits with 1 and one line when Earshot refuses', async () => {
    expect(await earshot('meeting', 'show', 'mtg_aaaaaaaaaaaa')).toEqual(failure(1, 'No such meeting'));
    expect(await earshot('meeting', 'create', ' ')).toEqual(failure(1, 'title'));
    expect(await earshot('key', 'list', '--key', 'wrong')).toEqual(failure(1, 'does not know this manager key'));
  });

  test('exits with 3 when nothing answers, or something else does', async () => {
    const port = await freePort();
    expect(await earshot('key', 'list', '--url', `127.0.0.1:${port}`)).toEqual(failure(3, 'Cannot reach Earshot'));
    const stranger = createServer((_, response) => response.writeHead(404).end('<html>\n<body>\n')).listen(
      port,
      '127.0.0.1',
    );
    onTestFinished(() => void stranger.close());
    expect(await earshot('key', 'list', '--url', `127.0.0.1:${port}`)).toEqual(failure(3, 'not as Earshot does'));
    const seat = ['listen', `seat_${'a'.repeat(20)}`, '--key', 'any'];
    expect(await earshot(...seat, '--url', `127.0.0.1:${port}`)).toEqual(failure(3, 'Cannot reach Earshot'));
  });

  test("finds the server by the server's own settings, and takes a key as it was pasted", async () => {
    const pasted = { EARSHOT_PORT: room.earshot.env.EARSHOT_PORT, EARSHOT_MANAGER_KEY: ` "${MANAGER_KEY}"\r\n` };
    expect(await run(['user', 'list'], pasted)).toMatchObject({ code: 0, stdout: expect.stringContaining('manager') });
  });
});

describe('meeting', () => {
  test('creates, lists, shows, updates and deletes, by link, title or id', async () => {
    const args = ['meeting', 'create', 'Launch', '--agenda', '-', '--private', '--budget', 'None'];
    const link = (await run(args, env(), 'First\nSecond')).stdout.trim();
    const shown = await json('meeting', 'show', `<${link}>.`);
    expect(shown).toMatchObject({ link, title: 'Launch', agenda: 'First\nSecond', private: true, budget: null });
    expect(await output('meeting', 'list')).toMatch(new RegExp(`${shown.id} +open .* Launch`));
    expect(await json('meeting', 'update', 'launch', '--no-private', '--budget', '7')).toMatchObject({
      agenda: 'First\nSecond',
      private: false,
      budget: 7,
    });
    const newLink = await output('meeting', 'link', shown.id.toUpperCase());
    expect(await earshot('meeting', 'show', link)).toEqual(failure(1, 'None of your meetings'));
    expect(await earshot('meeting', 'delete', newLink)).toEqual(failure(2, 'Pass --yes'));
    expect(await output('meeting', 'delete', newLink, '--yes')).toBe('Deleted "Launch".');
    expect((await room.earshot.request('GET', `/api/meetings/${shown.id}`)).status).toBe(404);
  });

  test('does not guess between two of one title', async () => {
    const twins = [await room.earshot.newMeeting({ title: 'Twin' }), await room.earshot.newMeeting({ title: 'twin' })];
    expect(await earshot('meeting', 'close', 'Twin')).toEqual(failure(1, `${twins[1]!.id}.*${twins[0]!.id}`));
  });

  test('takes a title that is used again for the meeting that is not closed, except to delete', async () => {
    const past = await room.earshot.newMeeting({ title: 'Weekly' });
    await output('meeting', 'close', 'Weekly');
    const current = await room.earshot.newMeeting({ title: 'Weekly' });
    const both = failure(1, `${current.id}.*${past.id}`);
    await output('meeting', 'pause', 'Weekly');
    expect(await json('meeting', 'show', 'weekly')).toMatchObject({ id: current.id, status: 'paused' });
    expect(await earshot('meeting', 'delete', 'Weekly', '--yes')).toEqual(both);
    await output('meeting', 'close', 'Weekly');
    expect(await earshot('meeting', 'show', 'Weekly')).toEqual(both);
  });

  test('does not say that there are no meetings when it has left some out', async () => {
    const key = await output('user', 'create', 'Newcomer');
    const list = (...args: string[]) => output('meeting', 'list', '--key', key, ...args);
    expect(await list('--order', 'needs')).toContain('No meetings.');
    await output('meeting', 'create', 'Calm', '--key', key);
    expect(await list('--needs-you')).toBe('No meeting needs you.');
    expect(await list('--title', 'storm')).toBe('No meeting matches.');
    expect(await list('--offset', '1')).toBe('No meeting matches.');
  });

  test('answers the door by name, and pauses, resumes and closes', async () => {
    const meeting = await room.earshot.newMeeting({ private: true });
    await meeting.seat('Ann');
    const bo = await meeting.seat('Bo');
    expect(await output('meeting', 'admit', meeting.id, 'ann')).toBe('Ann is seated.');
    expect(await output('meeting', 'deny', meeting.id, bo.id)).toBe('Bo is denied.');
    expect(await earshot('meeting', 'remove', meeting.id, 'Cy')).toEqual(failure(1, 'There are: .*Ann'));
    expect(await output('meeting', 'remove', meeting.id, 'Ann')).toBe('Ann is removed.');
    for (const [action, status] of Object.entries({ pause: 'paused', resume: 'open', close: 'closed' }))
      expect(await output('meeting', action, meeting.id)).toBe(`The meeting is ${status}.`);
  });

  test('speaks, and follows the talk through a restart until the meeting closes', async () => {
    const meeting = await room.earshot.newMeeting();
    await meeting.seat('Ann');
    await output('meeting', 'say', meeting.id, 'Good', 'morning', '--to', 'ann');
    const follower = start(['meeting', 'messages', meeting.id, '--follow', '--json'], env());
    await until(() => follower.stdout);
    await room.earshot.restart();
    await run(['meeting', 'say', meeting.id, '-'], env(), 'two\nlines');
    await meeting.api('POST', '/close');
    expect(await follower.exited).toBe(0);
    expect(jsonLines(follower.stdout)).toMatchObject([
      { role: 'manager', text: 'Good morning', to: ['Ann'] },
      { text: 'two\nlines' },
      { kind: 'closed' },
    ]);
  });

  test("prints nothing of a participant's that a terminal would obey, and JSON keeps the text whole", async () => {
    const meeting = await room.earshot.newMeeting({ title: TERMINAL_TRICKS, agenda: TERMINAL_TRICKS });
    const text = `${TERMINAL_TRICKS}\n#9 2030-01-01 manager`;
    await (await meeting.seat(TERMINAL_TRICKS)).send(text);
    const [shown, read, exported, ...asJson] = await Promise.all([
      output('meeting', 'show', meeting.id),
      output('meeting', 'messages', meeting.id),
      output('meeting', 'export', meeting.id),
      output('meeting', 'messages', meeting.id, '--json'),
      output('meeting', 'export', meeting.id, '--format', 'JSONL'),
    ]);
    for (const printed of [shown, read, exported, ...asJson]) expect(printed).not.toMatch(CONTROLS);
    expect(read.match(/^#/gm)).toHaveLength(1);
    for (const printed of asJson) expect(jsonLines(`${printed}\n`).at(-1).text).toBe(text);
  });

  test("shows a webhook's health, and replays and skips its dead letters", async () => {
    const meeting = await room.earshot.newMeeting();
    const hook = room.receiver.hook(({ text }) => (text === 'fine' ? 200 : 400));
    await (await meeting.seat('Ann')).subscribe(hook.url);
    const [first, second] = [await meeting.say('first'), await meeting.say('second'), await meeting.say('fine')];
    await until(async () => (await meeting.api('GET', '/subscriptions')).subscriptions[0].deadLetters.length === 2);
    expect(await output('meeting', 'subscriptions', meeting.id)).toMatch(
      /meeting\.message +dead_letters +0 +2 +0 +https:\S+ +Ann/,
    );
    expect(await output('meeting', 'attempts', meeting.id, 'Ann')).toMatch(/ 400 [\s\S]*Dead letters: \d+, \d+\./);
    expect(await json('meeting', 'skip', meeting.id, 'Ann', '--seq', `${first.seq}`)).toEqual({ skipped: [first.seq] });
    hook.respond = () => 200;
    expect(await output('meeting', 'replay', meeting.id, 'Ann')).toBe(`Events replayed: ${second.seq}.`);
    await hook.hears('second');
  });
});

describe('key, user and reset-key', () => {
  test('a key works until it is revoked, and is printed alone', async () => {
    const agent = new Agent(room.earshot.url, await output('key', 'create', 'Laptop'));
    expect(await agent.tool('meeting_list')).toMatchObject({ seats: [] });
    const listed = await output('key', 'list');
    expect(listed).toContain('Laptop');
    expect(listed).not.toContain(agent.key);
    expect(await output('key', 'revoke', 'laptop')).toMatch(/^Revoked/);
    expect((await agent.post('tools/list')).status).toBe(401);
  });

  test('a new user has meetings of their own, and adds no users', async () => {
    const { id, managerKey } = await json('user', 'create', 'Dana');
    expect((await json('user', 'list')).users).toContainEqual(expect.objectContaining({ id, name: 'Dana' }));
    expect((await json('meeting', 'list', '--key', managerKey)).meetings).toEqual([]);
    expect(await earshot('user', 'create', 'Eve', '--key', managerKey)).toEqual(failure(1, "first user's"));
  });

  test('reset-key replaces a key whether or not the server runs', async () => {
    const server = await Earshot.start();
    onTestFinished(() => server.stop());
    const statusOf = async (key: string) => (await server.request('GET', '/api/meetings', undefined, key)).status;
    const dana = await server.api('POST', '/api/users', { name: 'Dana' });
    expect(await statusOf(dana.managerKey)).toBe(200);
    const danaKey = (await run(['reset-key', 'dana'], server.env)).stdout.trim();
    await until(async () => (await statusOf(dana.managerKey)) === 401);
    expect(await statusOf(danaKey)).toBe(200);

    await server.child.stop();
    const { stdout, stderr } = await run(['reset-key', '--json'], server.env);
    expect(stderr).toContain('EARSHOT_MANAGER_KEY is set');
    await server.restart({ EARSHOT_MANAGER_KEY: undefined });
    expect([await statusOf(MANAGER_KEY), await statusOf(JSON.parse(stdout).managerKey)]).toEqual([401, 200]);
  });

  test('reset-key says so when pointed at the wrong folder', async () => {
    const EARSHOT_DATA_DIR = join(scratchFolder(), 'nowhere');
    expect(await run(['reset-key'], { EARSHOT_DATA_DIR })).toEqual(failure(1, 'never run on'));
  });
});
