import type { Command } from 'commander';
import type { NotifyAddress } from '../../meetings/notify/types.ts';
import { wholeNumber } from '../options.ts';
import { asManager, managerGroup } from './command.ts';
import { type Attempts, describeAttempts, ORDERS } from './subscriptions.ts';

const PATH = '/api/notify';

export function addNotifyCommands(program: Command): void {
  const group = managerGroup(program, 'notify', 'be told in Slack, Mattermost or any webhook when you are needed');
  group
    .command('set')
    .description('send notifications to a URL, and print the secret that signs them')
    .argument('<url>', 'an incoming webhook')
    .action(
      asManager(async ({ api, show }, url: string) =>
        show(
          await api.call<NotifyAddress & { secret: string }>('PUT', PATH, { url }),
          ({ origin, secret }) => `Notifications go to ${origin}, signed with ${secret}`,
        ),
      ),
    );
  group
    .command('show')
    .description('say where notifications go, and whether they arrive')
    .action(asManager(async ({ api, show }) => show(await api.call<NotifyAddress>('GET', PATH), describeAddress)));
  group
    .command('test')
    .description('send a test')
    .action(
      asManager(async ({ api, show }) =>
        show(
          await api.call<{ seq: number }>('POST', `${PATH}/test`),
          ({ seq }) => `The test is on its way as seq ${seq}. "earshot notify attempts" shows how it went.`,
        ),
      ),
    );
  group
    .command('attempts')
    .description('show recent attempts and dead letters')
    .action(
      asManager(async ({ api, show }) => show(await api.call<Attempts>('GET', `${PATH}/attempts`), describeAttempts)),
    );
  for (const [action, { description, done }] of Object.entries(ORDERS)) {
    group
      .command(action)
      .description(description)
      .option('--seq <seq>', 'only this notification', wholeNumber)
      .action(
        asManager(async ({ api, show }, options: { seq?: number }) => {
          const answer = await api.call<Record<typeof done, number[]>>('POST', `${PATH}/${action}`, options);
          await show(answer, () => `Notifications ${done}: ${answer[done].join(', ') || 'none'}.`);
        }),
      );
  }
  group
    .command('delete')
    .description('send no more notifications')
    .action(asManager(async ({ api, show }) => show(await api.call('DELETE', PATH), () => 'Notifications are off.')));
}

function describeAddress(address: NotifyAddress): string {
  if (address.origin === null) return 'Notifications are off. "earshot notify set <url>" turns them on.';
  return [
    `Origin         ${address.origin}`,
    `Health         ${address.health}${address.lastError ? ` (${address.lastError})` : ''}`,
    `Waiting        ${address.backlog}`,
    `Last delivery  ${address.lastDeliveryAt ?? 'none'}`,
  ].join('\n');
}
