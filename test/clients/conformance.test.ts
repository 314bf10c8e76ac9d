import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { useRoom } from '../support/room.ts';
import { Workstation } from './workstation.ts';

const room = useRoom();

/** Each scenario, with those of its checks that fail only for want of the suite's own tools, prompts or resources. */
const SCENARIOS: Record<string, string[]> = {
  'server-initialize': [],
  ping: [],
  'tools-list': [],
  'http-header-validation': [],
  'dns-rebinding-protection': [],
  'server-stateless': [
    'sep-2575-server-rejects-undeclared-capability',
    'sep-2575-missing-capability-http-400',
    'sep-2575-http-server-no-independent-requests-on-stream',
    'sep-2575-server-no-log-without-loglevel',
  ],
  caching: [
    'sep-2549-prompts-list-caching-hints',
    'sep-2549-resources-list-caching-hints',
    'sep-2549-resources-templates-list-caching-hints',
  ],
};

/** The suite sends no credential, so a proxy adds one, and changes nothing else. */
async function proxyUrl() {
  const { key } = await room.earshot.newAgent();
  const proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, 'authorization', `Bearer ${key}`];
    const passed = request(`${room.earshot.url}/mcp`, { method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode!, answer.rawHeaders).flushHeaders();
      answer.pipe(outgoing);
    });
    incoming.pipe(passed).on('error', () => outgoing.destroy());
    outgoing.on('close', () => passed.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
}

test.each(Object.entries(SCENARIOS))('%s passes every check that needs no fixture', async (scenario, needFixtures) => {
  const workstation = new Workstation();
  const results = join(workstation.home, 'results');
  const args = ['server', '--url', await proxyUrl(), '--scenario', scenario, '--output-dir', results];
  await workstation.start('conformance', ...args).exited;
  const checks = JSON.parse(readFileSync(join(results, readdirSync(results)[0]!, 'checks.json'), 'utf8'));
  const idsOf = (...statuses: string[]) => checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);
  expect(idsOf('FAILURE', 'WARNING')).toEqual(needFixtures);
  expect(idsOf('SUCCESS')).not.toEqual([]);
});
