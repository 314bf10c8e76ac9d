import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { generate } from 'selfsigned';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from './support/command.ts';
import { Earshot, type Env } from './support/earshot.ts';
import { refusalOf } from './support/launch.ts';
import { freePort } from './support/processes.ts';
import { DURABLE, TestRedis } from './support/redis.ts';
import { until } from './support/until.ts';

async function startRedis(...args: string[]) {
  const redis = await TestRedis.start([...DURABLE, ...args]);
  onTestFinished(() => redis.stop());
  return redis;
}

async function expectWorking(env: Env) {
  const earshot = await Earshot.start(env);
  onTestFinished(() => earshot.stop());
  const meeting = await earshot.newMeeting();
  const seat = await meeting.seat('Ann');
  const waiting = seat.wait(seat.joined.after);
  await earshot.holding('long_poll', 1);
  await meeting.say('heard');
  expect((await waiting).messages).toMatchObject([{ text: 'heard' }]);
  await earshot.api('GET', '/readyz');
}

async function urlOfUser({ client, url }: TestRedis, rules: string) {
  await client.call('ACL', 'SETUSER', 'earshot', 'on', '>password', ...rules.split(' '));
  return url.replace('//', '//earshot:password@');
}

test('a user without INFO is refused in one line', async () => {
  const url = await urlOfUser(await startRedis(), '+@all -info ~* &*');
  expect(await refusalOf({ EARSHOT_REDIS_URL: url })).toContain('must allow INFO');
});

test('a user with only the rights that the manual lists is enough', async () => {
  const redis = await startRedis();
  await expectWorking({ EARSHOT_REDIS_URL: await urlOfUser(redis, '+@all -@dangerous +info ~earshot:* &earshot:*') });
  expect(JSON.stringify(await redis.client.call('ACL', 'LOG')).match(/(?<="object",")[^"]+/g)).toEqual(['config|get']);
});

test('a database that does not exist is refused, and one that does is used', async () => {
  const { url, client } = await startRedis();
  expect(await refusalOf({ EARSHOT_REDIS_URL: `${url}/99` })).toContain('no database 99');
  expect(await refusalOf({ EARSHOT_REDIS_URL: `${url}/3`, EARSHOT_REDIS_CLUSTER: 'true' })).toContain(
    'only database 0',
  );
  await expectWorking({ EARSHOT_REDIS_URL: `${url}/3` });
  expect(await client.dbsize()).toBe(0);
});

describe('rediss://', () => {
  /** A certificate for a name and no address. */
  async function certificateFor(name: string) {
    const { cert, private: key } = await generate([{ name: 'commonName', value: name }], {
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: name }] }],
    });
    const folder = scratchFolder();
    const [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
    writeFileSync(certFile, cert);
    writeFileSync(keyFile, key);
    return { cert, key, certFile, keyFile };
  }

  async function behindFront(certifiedName: string) {
    const redis = await startRedis();
    const { cert, key, certFile } = await certificateFor(certifiedName);
    const front = createServer({ cert, key }, (socket) => {
      if (socket.servername !== 'localhost') return void socket.destroy();
      const onward = connect(redis.port, '127.0.0.1').on('error', () => socket.destroy());
      socket.on('error', () => onward.destroy());
      socket.pipe(onward).pipe(socket);
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void front.close());
    const { port } = front.address() as AddressInfo;
    return { EARSHOT_REDIS_URL: `rediss://localhost:${port}`, NODE_EXTRA_CA_CERTS: certFile };
  }

  test('works behind a front that routes by name', async () => {
    await expectWorking(await behindFront('localhost'));
  });

  test('refuses a certificate for another name', async () => {
    expect(await refusalOf(await behindFront('other.example'))).toContain('does not match');
  });

  test('works on a cluster that announces addresses and has a certificate for a name', async () => {
    const { certFile, keyFile } = await certificateFor('localhost');
    const [port, busPort] = [await freePort(), await freePort()];
    const { client } = await startRedis(
      ...['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`, '--cluster-announce-ip', '127.0.0.1'],
      ...['--tls-port', `${port}`, '--tls-cluster', 'yes', '--tls-auth-clients', 'no'],
      ...['--tls-cert-file', certFile, '--tls-key-file', keyFile, '--tls-ca-cert-file', certFile],
    );
    await client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    await until(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
    await expectWorking({
      EARSHOT_REDIS_URL: `rediss://localhost:${port}`,
      EARSHOT_REDIS_CLUSTER: 'true',
      NODE_EXTRA_CA_CERTS: certFile,
    });
  });
});
