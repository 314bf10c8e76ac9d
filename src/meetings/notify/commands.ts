import type { NewSubscription } from '../../events/subscriptions/types.ts';
import { type Command, defineCommand } from '../../redis/commands.ts';
import { keys } from '../../redis/keys.ts';
import { MEETINGS } from '../command.ts';

interface OnStream {
  stream: string;
  user: string;
}

const command = <Input, Result = unknown>(name: string): Command<OnStream & Input, Result> =>
  defineCommand(MEETINGS, import.meta.url, name, ({ stream }) => keys.shardWith(stream));

export const collectNeeds = command<{ name: string; destination: string }>('collect-needs');
export const stopCollecting = command<object>('stop-collecting');
export const setAddress = command<{ subscription: NewSubscription }, { sealedSecret: string }>('set-address');
export const removeAddress = command<{ subscription: string }>('remove-address');
export const appendTest = command<{ subscription: string }, { seq: number }>('append-test');
export const deleteStream = command<object>('delete-stream');
