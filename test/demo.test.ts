import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run, scratchFolder, start } from './support/command.ts';
import { until } from './support/until.ts';

const serverIn = (output: string) => /Earshot is at (http:[^,]+),/.exec(output)?.[1];
const isGone = (url: string) =>
  fetch(`${url}/healthz`).then(
    () => false,
    () => true,
  );

test('the demo shows a challenge, a delivery, a failure, its retry and an assignment, whatever the settings, and leaves nothing', async () => {
  const TMPDIR = scratchFolder();
  const { code, stdout, stderr } = await run(['demo'], { TMPDIR, EARSHOT_PORT: 'none', EARSHOT_DATA_DIR: TMPDIR });
  expect(code, stderr).toBe(0);
  expect(stdout.match(/^\w+/gm)!.join(' ')).toBe(
    'start meeting challenge message delivery message failure retry signature assign checkpoint resume result done',
  );
  expect(stdout.match(/webhook-signature v1,\S+ verified/g)).toHaveLength(4);
  const [, delivered, failed, retried] = stdout.match(/webhook-id \S+/g)!;
  expect(retried).toBe(failed);
  expect(delivered).not.toBe(failed);
  expect(readdirSync(TMPDIR)).toEqual([]);
  expect(await isGone(serverIn(stdout)!)).toBe(true);
});

test('a demo that is killed leaves nothing either', async () => {
  const TMPDIR = scratchFolder();
  const demo = start(['demo'], { TMPDIR });
  const url = await until(() => serverIn(demo.stdout), 50_000);
  expect(readdirSync(TMPDIR)).not.toEqual([]);
  await demo.stop('SIGKILL');
  await until(async () => readdirSync(TMPDIR).length === 0 && (await isGone(url)));
});
