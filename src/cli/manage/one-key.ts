import type { Command } from 'commander';
import type { Credential } from '../../auth/types.ts';
import type { Api } from '../api.ts';
import { pickNamed } from '../named.ts';
import { asManager, type Manager } from './command.ts';

export async function listCredentials(api: Api): Promise<{ keys: Credential[]; grants: Credential[] }> {
  const [{ keys }, { grants }] = await Promise.all([
    api.call<{ keys: Credential[] }>('GET', '/api/keys'),
    api.call<{ grants: Credential[] }>('GET', '/api/grants'),
  ]);
  return { keys, grants };
}

/** The key or app that a person means by an id or a name. */
export async function findCredential(api: Api, typed: string): Promise<Credential> {
  const { keys, grants } = await listCredentials(api);
  return pickNamed([...keys, ...grants], typed, 'key');
}

/** A command whose first argument is a key or an app. */
export const keyCommand = (group: Command, name: string, description: string): Command =>
  group.command(name).description(description).argument('<key>', 'its id or name');

/** The action of such a command, which is given the credential's path in the API. */
export function onKey<Given extends unknown[]>(
  action: (manager: Manager, path: string, ...given: Given) => Promise<void>,
): (this: Command, key: string, ...given: Given) => Promise<void> {
  return asManager(async (manager, typed: string, ...given: Given) => {
    const { kind, id } = await findCredential(manager.api, typed);
    return action(manager, `/api/${kind}s/${id}`, ...given);
  });
}
