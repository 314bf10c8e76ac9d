import { execSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

rmSync('dist', { recursive: true, force: true });
execSync('tsc', { stdio: 'inherit' });
for (const file of readdirSync('src', { recursive: true })) {
  if (file.endsWith('.lua')) cpSync(join('src', file), join('dist', file));
}
chmodSync('dist/cli/main.js', 0o755);
