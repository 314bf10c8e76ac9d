// Installs and builds, each only when its inputs changed. Runs before any dependency is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function whenChanged(inputs, stamp, label, command) {
  const hash = createHash('sha256');
  for (const input of inputs) if (statSync(input).isFile()) hash.update(input).update(readFileSync(input));
  const digest = hash.digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  console.error(label);
  try {
    execSync(command, { stdio: ['ignore', 2, 2] });
  } catch {
    console.error(`"${command}" failed.`);
    process.exit(1);
  }
  writeFileSync(stamp, digest);
}

const sources = readdirSync('src', { recursive: true }).map((file) => join('src', file));
whenChanged(['package-lock.json'], 'node_modules/.installed', 'Installing…', 'npm ci --include=dev --ignore-scripts');
whenChanged(['package-lock.json', 'tsconfig.json', ...sources.sort()], 'dist/.built', 'Building…', 'npm run -s build');
