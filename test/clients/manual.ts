import { readFileSync } from 'node:fs';

const PAGE = readFileSync(new URL('../../docs/connect.md', import.meta.url), 'utf8');

/** The first block of code under a heading of docs/connect.md, for the Earshot at `url`. */
export function recipe(heading: string, url: string) {
  const code = /^```\w+\n(.*?)^```/ms.exec(PAGE.split(`# ${heading}\n`)[1] ?? '')?.[1];
  if (!code) throw new Error(`docs/connect.md has no code under "${heading}".`);
  return code.replaceAll('http://127.0.0.1:4747', url);
}
