import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pino } from 'pino';
import { generate } from 'selfsigned';
import { buildConnector, Client } from 'undici';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { publicAddresses, toTarget } from '../src/outbound/address-guard.ts';
import { proxyConnector, usesProxy } from '../src/outbound/proxy.ts';
import { Sender } from '../src/outbound/sender.ts';
import { Earshot } from './support/earshot.ts';
import { newFolder, removeFolder } from './support/processes.ts';
import { Receiver } from './support/receiver.ts';
import { inParallel, until } from './support/until.ts';

test('a status settles an attempt at once, and only 256 answers drip on', async () => {
  const receiver = await Receiver.startPlain();
  const sender = new Sender(pino({ level: 'silent' }));
  onTestFinished(() => sender.close().then(() => receiver.stop()));
  let dripping = 0;
  const { url } = receiver.hook((_, response) => {
    dripping++;
    response.on('close', () => dripping--).write('x');
    return undefined;
  });
  const post = () =>
    sender.send(toTarget(url, [receiver.origin]), { method: 'POST', headers: [], body: Buffer.from('{}') });
  expect(await post()).toMatchObject({ status: 200 });
  expect(dripping).toBe(1);
  await inParallel(300, 50, post);
  await until(() => dripping === 256, 2000);
});

describe('HTTPS_PROXY', () => {
  /** Too long for DNS, so nothing but the proxy below can reach it, and no name server is ever asked. */
  const NAME = `${'x'.repeat(64)}.invalid`;

  /** A receiver that goes by NAME, and a proxy that takes every tunnel there, whatever it is asked for. */
  async function behindProxy() {
    const { cert, private: key } = await generate([{ name: 'commonName', value: 'receiver' }], {
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: NAME }] }],
    });
    const receiver = await Receiver.start({ cert, key });
    const asked: string[] = [];
    const server = createServer().on('connect', ({ url, headers }, socket) => {
      asked.push(url!);
      socket.on('error', () => {});
      if (headers['proxy-authorization'] !== `Basic ${btoa('user:p@ss')}`)
        return void socket.end('HTTP/1.1 407 No\r\n\r\n');
      const onward = connect(Number(new URL(receiver.origin).port), '127.0.0.1').on('error', () => {});
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => receiver.stop().then(() => void server.close()));
    const proxyUrl = `http://user:p%40ss@127.0.0.1:${(server.address() as AddressInfo).port}`;
    return { cert, receiver, asked, server, proxyUrl };
  }

  afterEach(() => void vi.unstubAllEnvs());

  test('is for https beyond loopback and NO_PROXY', () => {
    vi.stubEnv('https_proxy', 'http://127.0.0.1:1');
    vi.stubEnv('no_proxy', 'direct.example, .inside.example');
    const origins = [
      'https://agent.example',
      'https://direct.example',
      'https://a.inside.example',
      'http://agent.example',
      'https://localhost:8443',
      'https://127.0.0.1',
      'https://[::1]',
    ];
    expect(origins.filter(usesProxy)).toEqual(['https://agent.example']);
  });

  test('carries webhooks on one tunnel, and is named when it is at fault', async () => {
    const { cert, receiver, asked, server, proxyUrl } = await behindProxy();
    const folder = newFolder();
    writeFileSync(`${folder}/ca.pem`, cert);
    const earshot = await Earshot.start({
      https_proxy: undefined,
      no_proxy: undefined,
      NO_PROXY: undefined,
      HTTPS_PROXY: proxyUrl,
      NODE_EXTRA_CA_CERTS: `${folder}/ca.pem`,
      EARSHOT_TRUSTED_CALLBACK_ORIGINS: `https://${NAME},https://${NAME}:8443`,
    });
    onTestFinished(() => earshot.stop().then(() => removeFolder(folder)));
    const meeting = await earshot.newMeeting();
    const [seat, hook] = [await meeting.seat('Ann'), receiver.hook()];
    await seat.subscribe(hook.url.replace(receiver.origin, `https://${NAME}`));
    await meeting.say('hello');
    await hook.hears('hello');
    await expect(seat.subscribe(`https://${NAME}:444/untrusted`)).rejects.toThrow('public address');
    expect(asked).toEqual([`${NAME}:443`]);

    server.close();
    await expect(seat.subscribe(`https://${NAME}:8443/`)).rejects.toThrow('HTTPS_PROXY could not be reached');
    await until(() => earshot.child.stderr.includes('HTTPS_PROXY could not be reached'));
    expect(earshot.child.stderr).not.toMatch(/p(@|%40)ss/);
  });

  test('is asked only for an address that the guard has passed, and the certificate must fit the name', async () => {
    const { cert, asked, proxyUrl } = await behindProxy();
    async function get(host: string, addressesOf, url = proxyUrl) {
      const client = new Client(`https://${host}`, {
        connect: proxyConnector(new URL(url), addressesOf, buildConnector({ ca: cert })),
      });
      return client
        .request({ method: 'GET', path: '/' })
        .then(({ statusCode }) => statusCode)
        .finally(() => client.destroy());
    }
    const guard = publicAddresses(() => ({ resolve4: async () => ['127.0.0.1'], resolve6: async () => [] }) as any);
    await expect(get(NAME, guard)).rejects.toThrow('no public address');
    expect(asked).toEqual([]);

    const passed = async () => ['127.0.0.1', '::1'];
    expect(await get(NAME, passed)).toBe(404);
    await expect(get(`y${NAME}`, passed)).rejects.toMatchObject({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
    await expect(get(NAME, passed, proxyUrl.replace('user', 'other'))).rejects.toThrow('answered 407');
    expect(asked).toEqual(['127.0.0.1:443', '127.0.0.1:443', '127.0.0.1:443', '[::1]:443']);
  });
});
