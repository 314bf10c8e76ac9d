import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

type Edit = [file: string, from: string, to: string];

const NO_FENCE: Edit = [
  'includes/fence.lua',
  'local function stillHoldsLease(stream, holder, seen)',
  'local function stillHoldsLease(stream, holder, seen) do return true end',
];

/** Safeguards that can be taken out of a copy of the build, to show that the checker misses them. */
export const MUTANTS = {
  sweep: [['delivery/commands/sweep.lua', 'local unleased = {}', 'do return reply({}) end local unleased = {}']],
  lease: [
    NO_FENCE,
    ['delivery/shard-lease.js', ' && performance.now() < this.validUntil', ''],
    ['delivery/shard-lease.js', 'overdue === null', 'false'],
    ['delivery/shard-lease.js', "'lapsed' in reply.result", 'false'],
    ['delivery/commands/lease.lua', "redis.call('EXISTS', SHARD_KEY.holder(holder)) == 0", 'false'],
  ],
  fence: [NO_FENCE],
  // Whatever is acknowledged is sent once more.
  acknowledgement: [
    [
      '../outbound/sender.js',
      'send(target, request) {',
      `async send(target, request) {
        const answer = await this.sendOnce(target, request);
        if (answer.status === 200 && !request.keepAnswer) await this.sendOnce(target, request);
        return answer;
      }
      sendOnce(target, request) {`,
    ],
  ],
} satisfies Record<string, Edit[]>;

export type Mutant = keyof typeof MUTANTS;

/** Copies the build into `folder`, less a safeguard if one is named, and returns the copy's command. */
export function copyBuild(folder: string, without?: Mutant): string {
  const root = fileURLToPath(new URL('../..', import.meta.url));
  for (const part of ['dist', 'package.json']) cpSync(join(root, part), join(folder, part), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  for (const [file, from, to] of without ? MUTANTS[without] : []) {
    const path = join(folder, 'dist/events', file);
    const code = readFileSync(path, 'utf8');
    if (!code.includes(from)) throw new Error(`${file} no longer has "${from}": update mutants.ts.`);
    writeFileSync(path, code.replace(from, to));
  }
  return join(folder, 'dist/cli/main.js');
}
