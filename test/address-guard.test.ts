import { expect, test } from 'vitest';
import { isPublicAddress, publicAddresses, toLookup, toTarget } from '../src/outbound/address-guard.ts';
import { until } from './support/until.ts';

// No test here opens a socket or asks a name server.
const NOT_PUBLIC = `0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 192.0.0.8 192.0.2.1 192.88.99.1
  192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1
  ::ffff:a9fe:a9fe ::ffff:0:7f00:1 64:ff9b::7f00:1 64:ff9b:1::1 100::1 2001::1 2001:2::1 2001:db8::1 2002:7f00:1::
  3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1`.split(/\s+/);

test.each(NOT_PUBLIC)('%s is refused, as an address and in a URL', (address) => {
  expect(isPublicAddress(address)).toBe(false);
  expect(() => toTarget(`https://${address.includes(':') ? `[${address}]` : address}/`, [])).toThrow('public address');
});

test.each(['2130706433', '0x7f.1', '0177.0.0.1', '127.1', '127.0.0.1.', '①②⑦.0.0.1', 'LOCALHOST', 'app.localhost.'])(
  'the spelling %s is refused',
  (host) => {
    expect(() => toTarget(`https://${host}/`, [])).toThrow('public address');
  },
);

test('a public https URL passes, and only an exact trusted origin is exempt', () => {
  expect(['8.8.8.8', '2606:4700::1111'].map(isPublicAddress)).toEqual([true, true]);
  expect(toTarget(' HTTPS://Agent.Example/a?b#c\n', [])).toEqual({
    href: 'https://agent.example/a?b',
    origin: 'https://agent.example',
    path: '/a?b',
    trusted: false,
  });
  const trusted = ['http://127.0.0.1:8080'];
  expect(toTarget('http://127.0.0.1:8080/hook', trusted).trusted).toBe(true);
  for (const url of [
    'http://127.0.0.1:8081/',
    'https://127.0.0.1:8080/',
    'http://127.0.0.1:8080@agent.example/',
    'blob:http://127.0.0.1:8080/x',
    'http://agent.example/',
    'https://a:b@agent.example/',
  ]) {
    expect(() => toTarget(url, trusted), url).toThrow('callback URL');
  }
});

test('a name is checked on every lookup, and one private address spoils it', async () => {
  const answers = [['8.8.8.8'], ['8.8.8.8', '10.0.0.1'], ['127.0.0.1'], []];
  const lookup = toLookup(
    publicAddresses(
      () =>
        ({
          resolve4: async () => answers.shift(),
          resolve6: () => Promise.reject(new Error('ENODATA')),
        }) as any,
    ),
  );
  const ask = () =>
    new Promise((resolve) =>
      lookup('rebinding.example', { all: true }, (error, addresses) => resolve(error ? 'refused' : addresses)),
    );
  expect([await ask(), await ask(), await ask(), await ask()]).toEqual([
    [{ address: '8.8.8.8', family: 4 }],
    'refused',
    'refused',
    'refused',
  ]);
});

const answering = (v4: string[], v6: string[] = []) => ({ resolve4: async () => v4, resolve6: async () => v6 }) as any;

test('under DNS64 a name keeps its public addresses, and a private one is not let in by its IPv6 form', async () => {
  const addressesOf = (v4: string[], v6: string[]) => publicAddresses(() => answering(v4, v6))('agent.example');
  expect(await addressesOf(['8.8.8.8'], ['64:ff9b::808:808'])).toEqual(['8.8.8.8']);
  expect(await addressesOf(['8.8.8.8'], ['fd00:64::808:808', '2606:4700::1111'])).toEqual([
    '8.8.8.8',
    '2606:4700::1111',
  ]);
  await expect(addressesOf([], ['64:ff9b::a00:1'])).rejects.toThrow('no public address');
  await expect(addressesOf(['10.0.0.1'], ['2606:4700:64::a00:1'])).rejects.toThrow('no public address');
});

test('changed name servers are picked up', async () => {
  // Like Node's resolver, this one keeps the name servers that the system had when it was made.
  let answerOfNameServer = '8.8.8.8';
  const addressesOf = publicAddresses(() => answering([answerOfNameServer]));
  expect(await addressesOf('agent.example')).toEqual(['8.8.8.8']);
  answerOfNameServer = '8.8.4.4';
  await until(async () => (await addressesOf('agent.example'))[0] === '8.8.4.4', 5000);
});
