import { type Logger, pino } from 'pino';
import type { Settings } from './settings.ts';

export type Log = Logger;

/** Logs go to standard error: JSON lines, or readable ones on a terminal. */
export async function createLog(level: Settings['logLevel']): Promise<Log> {
  const destination = process.stderr.isTTY
    ? (await import('pino-pretty')).build({ destination: 2, sync: true, singleLine: true, ignore: 'pid,hostname' })
    : process.stderr;
  return pino({ level, formatters: { level: (label) => ({ level: label }) } }, destination);
}

/** An error as log fields. Only its text: a Redis error also carries its command's arguments, which hold secrets. */
export function errorFields(error: unknown): { error: string } {
  return { error: error instanceof Error ? (error.stack ?? error.message) : String(error) };
}
