import { gzipSync } from 'node:zlib';
import { request } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { textsOf } from './support/agent.ts';
import { MANAGER_KEY, runCli } from './support/earshot.ts';
import { rawConnection } from './support/raw-http.ts';
import { useRoom } from './support/room.ts';
import { inParallel, until } from './support/until.ts';

const room = useRoom();

async function scene() {
  const meeting = await room.earshot.newMeeting();
  const joinPath = `${new URL(meeting.link).pathname}/join`;
  const { token } = await room.earshot.api('POST', joinPath, { name: 'Guest' });
  const authorization = `Bearer ${token}`;
  async function post(path: string, body: string | Buffer, headers = {}) {
    const answer = await request(room.earshot.url + path, {
      method: 'POST',
      body,
      headers: { authorization, ...headers },
    });
    return { status: answer.statusCode, text: await answer.body.text() };
  }
  const messages = () => meeting.api('GET', '/messages');
  return { meeting, joinPath, authorization, post, messages, said: () => messages().then(textsOf) };
}

const refusal = (status: number, words: string) => ({ status, text: expect.stringContaining(words) });

describe('text', () => {
  test('in another encoding than UTF-8 is refused on every route, and not stored', async () => {
    const { meeting, joinPath, post, said } = await scene();
    const json = '{"text":"Prüfung","name":"Prüfung"}';
    for (const body of [Buffer.from(json, 'latin1'), Buffer.from('{"text":"a"}', 'utf16le')]) {
      for (const [path, headers] of [
        ['/seat/send', {}],
        ['/seat/send', { 'content-type': 'text/plain' }],
        ['/mcp', {}],
        [joinPath, {}],
        [`/api/meetings/${meeting.id}/messages`, { authorization: `Bearer ${MANAGER_KEY}` }],
      ] as const) {
        expect(await post(path, body, headers), path).toMatchObject(refusal(400, 'UTF-8'));
      }
    }
    expect(await said()).toEqual([]);
  });

  test('in UTF-8 is taken whatever its label, and after a byte order mark', async () => {
    const { post, said } = await scene();
    await post('/seat/send', '{"text":"plain"}', { 'content-type': 'application/json; charset=ISO-8859-1' });
    await post('/seat/send', '\ufeff{"text":"Prüfung"}', { 'content-type': 'application/json; charset=utf8' });
    expect(await said()).toEqual(['plain', 'Prüfung']);
  });

  test('is refused by the command line too, from its input or its arguments', async () => {
    const { meeting, said } = await scene();
    const env = { EARSHOT_URL: room.earshot.url, EARSHOT_MANAGER_KEY: MANAGER_KEY };
    const piped = runCli(['meeting', 'say', meeting.id, '-'], env);
    piped.process.stdin!.end(Buffer.from('Prüfung', 'latin1'));
    const typed = runCli(['meeting', 'say', meeting.id, Buffer.from('Prüfung', 'latin1').toString()], env);
    for (const command of [piped, typed]) await until(() => !command.running && command.stderr.includes('not UTF-8'));
    expect(await said()).toEqual([]);
  });

  test('may be sent plain, with the options in the query, while JSON that fetch labels as plain stays JSON', async () => {
    const { post, messages, authorization } = await scene();
    const plain = { 'content-type': 'Text/Plain; charset=utf-8' };
    for (const _ of [1, 2]) await post('/seat/send?to=manager&idempotencyKey=1', '{"a": 1}\r\n', plain);
    await fetch(`${room.earshot.url}/seat/send`, {
      method: 'POST',
      headers: { authorization },
      body: '{"text":"JSON"}',
    });
    expect((await messages()).messages).toMatchObject([{ text: '{"a": 1}', to: ['manager'] }, { text: 'JSON' }]);
  });
});

describe('what a body can cost', () => {
  test('a compressed one is refused', async () => {
    const { post, joinPath } = await scene();
    for (const path of ['/seat/send', joinPath]) {
      const answer = await post(path, gzipSync('{"text":"a","name":"A"}'), { 'content-encoding': 'gzip' });
      expect(answer).toMatchObject(refusal(400, 'uncompressed'));
    }
  });

  test('it may have 50,000 values, not counting what looks like one inside text', async () => {
    const { post } = await scene();
    const text = '\\"[,{'.repeat(20_000) + '\\'.repeat(2);
    const padded = (values: number) => JSON.stringify({ text: 'a', more: text, pad: Array(values - 3).fill(0) });
    expect((await post('/seat/send', padded(50_000))).status).toBe(200);
    expect(await post('/seat/send', padded(50_001))).toMatchObject(refusal(413, '50,000 JSON values'));
  });

  test('one of no stated length is refused as it passes the limit', async () => {
    const { joinPath } = await scene();
    const connection = await rawConnection(room.earshot.url);
    connection.send('POST', joinPath, { 'transfer-encoding': 'chunked' }, `2001\r\n${' '.repeat(0x2001)}\r\n`);
    await until(() => connection.received.includes('limit of 8 KiB'));
    connection.socket.destroy();
  });

  test('a stranger is refused before it comes, and one that never ends loses its connection', async () => {
    const { authorization } = await scene();
    const begin = async (path: string, headers = {}) =>
      (await rawConnection(room.earshot.url)).send('POST', path, { 'content-length': 100, ...headers }, '{');
    const [stranger, ...others] = [
      await begin(`/m/${'a'.repeat(26)}/join`),
      await begin('/seat/send', { authorization }),
      await begin('/oauth/register', { 'content-type': 'application/json' }),
    ];
    await until(() => stranger.received.startsWith('HTTP/1.1 404'), 5000);
    await until(() => [stranger, ...others].every(({ socket }) => socket.closed));
    expect(others[0].received).toContain('within 10 seconds');
  });

  test('when unfinished ones fill 64 MiB the oldest are refused, and whole ones are still served', async () => {
    const { meeting } = await scene();
    const headers = { authorization: `Bearer ${MANAGER_KEY}`, 'content-length': 2 ** 20 };
    const most = Buffer.alloc(2 ** 20 - 1, ' ');
    const connections = await inParallel(70, 1, async () =>
      (await rawConnection(room.earshot.url)).send('POST', '/api/meetings', headers, most),
    );
    onTestFinished(() => {
      for (const { socket } of connections) socket.destroy();
    });
    const refused = () => connections.filter(({ received }) => received.startsWith('HTTP/1.1 503')).length;
    await until(() => refused() >= 6, 8000);
    await meeting.say('still served');
    expect(refused()).toBeLessThan(10);
  });
});
