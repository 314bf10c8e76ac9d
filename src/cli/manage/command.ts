import type { Command } from 'commander';
import { EarshotError } from '../../base/errors.ts';
import { Api } from '../api.ts';
import { keyFrom, serverUrl, urlOption } from '../options.ts';
import { jsonLine, print, write } from '../terminal.ts';

export interface Manager {
  api: Api;
  json: boolean;
  /** Prints the API's answer: as it came with --json, otherwise as `describe` puts it. */
  show<Answer>(answer: Answer, describe: (answer: Answer) => string): Promise<void>;
}

/** A group of commands on the manager's API. Its options may come before or after the command's name. */
export function managerGroup(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .addOption(urlOption())
    .option('--key <key>', 'a manager key (default: EARSHOT_MANAGER_KEY)')
    .option('--json', "print the API's answer as JSON")
    .configureHelp({ showGlobalOptions: true });
}

/** An action that is given the manager, and then the command's arguments and options. */
export function asManager<Given extends unknown[]>(
  action: (manager: Manager, ...given: Given) => Promise<void>,
): (this: Command, ...given: Given) => Promise<void> {
  return async function (...given) {
    const { url, key, json = false } = this.optsWithGlobals<{ url?: string; key?: string; json?: boolean }>();
    const api = new Api(serverUrl(url), keyFrom(key, 'EARSHOT_MANAGER_KEY', 'a manager key'));
    const show: Manager['show'] = (answer, describe) => (json ? write(jsonLine(answer)) : print(describe(answer)));
    try {
      await action({ api, json, show }, ...given);
    } catch (error) {
      if (!(error instanceof EarshotError && error.code === 'unauthorized')) throw error;
      throw new EarshotError(
        error.code,
        `${api.url} does not know this manager key. "earshot reset-key" replaces a lost one.`,
      );
    }
  };
}

export function queryString(fields: Record<string, string | number | boolean | undefined>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) query.set(name, String(value));
  return `?${query}`;
}
