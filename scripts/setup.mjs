// Installs and builds, each only when its inputs changed. Runs before any dependency is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function fail(message) {
  console.error(`earshot: ${message}`);
  process.exit(1);
}

function whenChanged(inputs, stamp, label, command) {
  const hash = createHash('sha256');
  for (const input of inputs) {
    if (statSync(input, { throwIfNoEntry: false })?.isFile()) hash.update(input).update(readFileSync(input));
  }
  const digest = hash.digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  console.error(label);
  rmSync(stamp, { force: true });
  try {
    execSync(command, { stdio: ['ignore', 2, 2] });
  } catch {
    fail(`"${command}" failed.`);
  }
  writeFileSync(stamp, digest);
}

const oldestNode = JSON.parse(readFileSync('package.json', 'utf8')).engines.node.replace('>=', '');
if (process.versions.node.localeCompare(oldestNode, 'en', { numeric: true }) < 0) {
  fail(`Node ${oldestNode} or later is needed, and this is ${process.versions.node}.`);
}

const sources = readdirSync('src', { recursive: true }).map((file) => join('src', file));
whenChanged(
  ['package-lock.json'],
  'node_modules/.installed',
  'Installing…',
  'npm ci --include=dev --ignore-scripts --no-audit --no-fund',
);
whenChanged(
  ['package-lock.json', 'tsconfig.json', 'scripts/build.mjs', ...sources.sort()],
  'dist/.built',
  'Building…',
  'npm run -s build',
);
