import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function findBrowser() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return process.env.CHROMIUM ?? NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Chromium's path. As root on Debian, it installs one that is missing. */
export function browserBinary() {
  if (!findBrowser() && process.getuid?.() === 0 && existsSync('/usr/bin/apt-get')) {
    console.error('Installing Chromium…');
    const install = 'apt-get update -qq && apt-get install -qq -y --no-install-recommends chromium';
    // Test files run side by side, and apt refuses a second caller.
    execFileSync('flock', ['/var/lock/earshot-chromium', 'sh', '-c', install], {
      stdio: ['ignore', 'ignore', 'inherit'],
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  }
  const binary = findBrowser();
  if (!binary)
    throw new Error('The browser tests need Chromium: run "sudo apt-get install chromium", or set CHROMIUM.');
  return binary;
}

/** A headless Chromium that resolves no name but localhost. The caller closes it. */
export function launchBrowser(args: string[] = []) {
  return chromium.launch({
    executablePath: browserBinary(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
      ...args,
    ],
  });
}
