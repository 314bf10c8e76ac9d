import type { Command } from 'commander';
import type { Credential, User } from '../../auth/types.ts';
import { confirm } from '../confirm.ts';
import { UsageError } from '../failure.ts';
import { pickNamed } from '../named.ts';
import { table, tell } from '../terminal.ts';
import { asManager, managerGroup } from './command.ts';
import { findCredential, keyCommand, listCredentials, onKey } from './one-key.ts';
import { addSubscriptionCommands } from './subscriptions.ts';

export function addKeyCommands(program: Command): void {
  const group = managerGroup(program, 'key', 'make, list and revoke agent keys, and see how their inboxes are heard');
  group
    .command('create')
    .description('make an agent key, and print it once')
    .argument('<name>', 'what will use it, such as "Codex on the laptop"')
    .option('--auto-join', 'seat it in each new meeting of yours')
    .action(
      asManager(async ({ api, json, show }, name: string, options: { autoJoin?: boolean }) => {
        const created = await api.call<Credential & { key: string }>('POST', '/api/keys', { name, ...options });
        await show(created, ({ key }) => key);
        if (!json) tell(`That is ${created.id}, shown only now. An agent sends it as a bearer token to ${api.url}/mcp`);
      }),
    );
  group
    .command('list')
    .description('list your agent keys, and the apps that you let in by OAuth')
    .action(
      asManager(async ({ api, show }) =>
        show(await listCredentials(api), ({ keys, grants }) =>
          table([...keys, ...grants], 'No keys. "earshot key create" makes one.', {
            id: ({ id }) => id,
            kind: ({ kind }) => kind,
            created: ({ createdAt }) => createdAt,
            'last used': ({ lastUsedAt }) => lastUsedAt,
            'auto-join': ({ autoJoin }) => (autoJoin ? 'yes' : 'no'),
            name: ({ name }) => name,
          }),
        ),
      ),
    );
  group
    .command('revoke')
    .alias('delete')
    .description('revoke a key or an app, which ends its seats')
    .argument('<key>', 'its id or name')
    .action(
      asManager(async ({ api, show }, typed: string) => {
        const { id, kind, name } = await findCredential(api, typed);
        await show(await api.call('DELETE', `/api/${kind}s/${id}`), () => `Revoked ${id} (${name}).`);
      }),
    );
  keyCommand(group, 'update', 'change whether a key or an app joins by itself')
    .option('--auto-join', 'seat it in each new meeting of yours')
    .option('--no-auto-join', 'seat it only when it is invited')
    .action(
      onKey(async ({ api, show }, path, changes: { autoJoin?: boolean }) => {
        if (changes.autoJoin === undefined) throw new UsageError('Pass --auto-join or --no-auto-join.');
        await show(
          await api.call<Credential>('PATCH', path, changes),
          ({ name, autoJoin }) => `${name} is ${autoJoin ? '' : 'not '}seated in each new meeting.`,
        );
      }),
    );
  addSubscriptionCommands(group, { whose: "an inbox's", command: keyCommand, on: onKey });
}

export function addUserCommands(program: Command): void {
  const group = managerGroup(program, 'user', "add, list and remove users, with the first user's key");
  group
    .command('create')
    .description('add a user, and print their manager key once')
    .argument('<name>', "the person's name")
    .action(
      asManager(async ({ api, json, show }, name: string) => {
        const created = await api.call<{ id: string; managerKey: string }>('POST', '/api/users', { name });
        await show(created, ({ managerKey }) => managerKey);
        if (!json) tell(`That is the manager key of ${created.id}, shown only now.`);
      }),
    );
  group
    .command('list')
    .description('list the users')
    .action(
      asManager(async ({ api, show }) =>
        show(await api.call<{ users: User[] }>('GET', '/api/users'), ({ users }) =>
          table(users, 'No users.', {
            id: ({ id }) => id,
            created: ({ createdAt }) => createdAt,
            name: ({ name }) => name,
          }),
        ),
      ),
    );
  group
    .command('remove')
    .alias('delete')
    .description('remove a user, revoke their keys and apps, and delete their meetings')
    .argument('<user>', 'their id or name')
    .option('-y, --yes', 'do not ask first')
    .action(
      asManager(async ({ api, show }, typed: string, { yes }: { yes?: boolean }) => {
        const { id, name } = pickNamed((await api.call<{ users: User[] }>('GET', '/api/users')).users, typed, 'user');
        if (!yes && !(await confirm(`Remove ${name}, and delete all of their meetings?`))) return;
        await show(await api.call('DELETE', `/api/users/${id}`), () => `Removed ${id} (${name}).`);
      }),
    );
  group
    .command('whoami')
    .description('show whose manager key this is, which works for any user')
    .action(
      asManager(async ({ api, show }) =>
        show(await api.call<{ user: User }>('GET', '/api/session'), ({ user }) => `${user.name} (${user.id})`),
      ),
    );
}
