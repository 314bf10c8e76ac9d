// npm runs this before it packs Earshot, and twice when it installs Earshot from git: first within an `npm install`
// that is meant to give its temporary clone the build tools, and then to build the clone.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;

/**
 * Under `npm install -g`, that inner install is global too, by a fault of npm's. It installs no tools, and replaces the
 * package's new folder with a link to the clone, which is about to be deleted. Dependencies that npm was unpacking into
 * that folder would be lost, which is why package.json bundles them.
 */
function undoGlobalInstall() {
  const installed = join(prefix, 'lib/node_modules', name);
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync('.')) return;
  unlinkSync(installed);
  mkdirSync(installed);
  execSync('npm ci --global=false --location=project --include=dev --ignore-scripts --no-audit', { stdio: 'inherit' });
}

if (preparingClone) undoGlobalInstall();
else await import('./build.mjs');
