import type { Command } from 'commander';
import type { Attempt } from '../../events/subscriptions/types.ts';
import type { SeatSubscription } from '../../meetings/types.ts';
import type { Api } from '../api.ts';
import { pickNamed } from '../named.ts';
import { wholeNumber } from '../options.ts';
import { table } from '../terminal.ts';
import type { meetingCommand, onMeeting } from './one-meeting.ts';

/** What has subscriptions, a meeting or a key, as the first argument of a command. */
interface Holder {
  whose: string;
  command: typeof meetingCommand;
  on: typeof onMeeting;
}

/** An inbox's subscription has no seat, and so no name. */
type Row = Omit<SeatSubscription, 'name'> & { name?: string };

export interface Attempts {
  attempts: Attempt[];
  deadLetters: number[];
}

export const ORDERS = {
  replay: { description: "send a webhook's dead letters again, and retry what is failing", done: 'replayed' },
  skip: { description: "give up on a webhook's dead letters, or on its oldest failing event", done: 'skipped' },
} as const;

const subscriptionsAt = (api: Api, path: string): Promise<{ subscriptions: Row[] }> =>
  api.call('GET', `${path}/subscriptions`);

async function subscriptionPath(api: Api, path: string, typed: string): Promise<string> {
  const { subscriptions } = await subscriptionsAt(api, path);
  const named = subscriptions.map(({ id, name, event }) => ({ id, name: name ?? event }));
  return `${path}/subscriptions/${pickNamed(named, typed, 'subscription').id}`;
}

export function addSubscriptionCommands(group: Command, { whose, command, on }: Holder): void {
  const subscriptionCommand = (name: string, description: string): Command =>
    command(group, name, description).argument('<subscription>', "its id, its seat's name, or in an inbox its event");

  command(group, 'subscriptions', `list ${whose} webhooks and their health`).action(
    on(async ({ api, show }, path) => show(await subscriptionsAt(api, path), describeSubscriptions)),
  );
  subscriptionCommand('attempts', "show a webhook's recent attempts and dead letters").action(
    on(async ({ api, show }, path, typed: string) =>
      show(await api.call<Attempts>('GET', `${await subscriptionPath(api, path, typed)}/attempts`), describeAttempts),
    ),
  );
  for (const [action, { description, done }] of Object.entries(ORDERS)) {
    subscriptionCommand(action, description)
      .option('--seq <seq>', 'only this event', wholeNumber)
      .action(
        on(async ({ api, show }, path, typed: string, options: { seq?: number }) => {
          const order = `${await subscriptionPath(api, path, typed)}/${action}`;
          const answer = await api.call<Record<typeof done, number[]>>('POST', order, options);
          await show(answer, () => `Events ${done}: ${answer[done].join(', ') || 'none'}.`);
        }),
      );
  }
}

const describeSubscriptions = ({ subscriptions }: { subscriptions: Row[] }): string =>
  table(subscriptions, 'No webhooks.', {
    id: ({ id }) => id,
    event: ({ event }) => event,
    health: ({ health }) => health,
    backlog: ({ backlog }) => backlog,
    dead: ({ deadLetters }) => deadLetters.length,
    missed: ({ missed }) => missed?.count ?? 0,
    origin: ({ origin }) => origin,
    seat: ({ name }) => name ?? 'all',
  });

export function describeAttempts({ attempts, deadLetters }: Attempts): string {
  const recent = table(attempts, 'No attempts yet.', {
    at: ({ at }) => at,
    seq: ({ seq }) => seq,
    status: ({ status }) => status,
    ms: ({ durationMs }) => durationMs,
    error: ({ error }) => error,
  });
  return `${recent}\n\nDead letters: ${deadLetters.join(', ') || 'none'}.`;
}
