import { InvalidArgumentError, Option } from 'commander';
import { urlHostOf } from '../http/origins.ts';
import { UsageError } from './failure.ts';

/** A value as it was pasted, less the spaces and quotes that came along. */
export const tidy = (text = ''): string => text.trim().replace(/^(["'])(.*)\1$/, '$2');

export const lowerCase = (text: string): string => tidy(text).toLowerCase();

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(tidy(text))) throw new InvalidArgumentError('It must be a whole number.');
  return Number(tidy(text));
}

/** An option that takes one of a few words, in any case. */
export function choice(flags: string, description: string, words: string[]): Option {
  return new Option(flags, description).choices(words).argParser((text) => {
    if (!words.includes(lowerCase(text))) throw new InvalidArgumentError(`It must be ${words.join(' or ')}.`);
    return lowerCase(text);
  });
}

/** The origin of the first address in some pasted text. */
export function originIn(pasted: string): string | undefined {
  const address = /https?:\/\/[^\s/?#<>()"']+/i.exec(pasted)?.[0];
  return address && URL.canParse(address) ? new URL(address).origin : undefined;
}

export const urlOption = (preferred = ''): Option =>
  new Option('--url <address>', `Earshot's address (default: ${preferred}EARSHOT_URL, else this machine's)`);

export function serverUrl(flag: string | undefined): string {
  const { EARSHOT_URL, EARSHOT_HOST, EARSHOT_PORT } = process.env;
  const host = tidy(EARSHOT_HOST).replace(/^\[(.*)\]$/, '$1');
  const localHost = ['', '0.0.0.0', '::'].includes(host) ? '127.0.0.1' : urlHostOf(host);
  const address = flag ?? (tidy(EARSHOT_URL) || `http://${localHost}:${tidy(EARSHOT_PORT) || 4747}`);
  // Only an address on this machine is taken to be plain http: a key is about to be sent there.
  const scheme = /^(localhost|127\.0\.0\.1|\[::1\])(:|\/|$)/i.test(tidy(address)) ? 'http' : 'https';
  const origin = originIn(address.includes('://') ? address : `${scheme}://${tidy(address)}`);
  if (!origin) throw new UsageError(`"${address}" is not an address like http://127.0.0.1:4747.`);
  return origin;
}

/** A key from --key or the environment. It is never echoed. */
export function keyFrom(flag: string | undefined, variable: string, what: string): string {
  const key = tidy(flag ?? process.env[variable]).replace(/^bearer\s+/i, '');
  if (!key) throw new UsageError(`This takes ${what}: set ${variable}, or pass --key.`);
  if (!/^[ -~]+$/.test(key)) throw new UsageError(`That is not ${what}: it has characters that no key has.`);
  return key;
}
