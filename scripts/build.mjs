import { execSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'vite';

rmSync('dist', { recursive: true, force: true });
execSync('tsc', { stdio: 'inherit' });
for (const file of readdirSync('src', { recursive: true })) {
  if (file.endsWith('.lua')) cpSync(join('src', file), join('dist', file));
}
chmodSync('dist/cli/main.js', 0o755);

await build({
  root: 'src/web',
  configFile: false,
  logLevel: 'warn',
  build: {
    outDir: resolve('dist/web'),
    emptyOutDir: false,
    // The page's content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'LICENSES.md' },
  },
});
