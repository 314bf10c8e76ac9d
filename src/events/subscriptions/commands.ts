import { streamCommand } from '../command.ts';
import type { Cursor } from '../wire.ts';
import type { Action, NewSubscription } from './types.ts';

/** A request of the credential `owner`, on behalf of one of its followers. */
export interface AsFollower {
  stream: string;
  follower: string;
  owner: string;
}

export interface Start {
  cursor?: Cursor;
  maxAgeMs?: number;
}

export interface Page {
  from: number;
  /** When the entry at `from` was appended. */
  fromAt: number;
  head: number;
  truncated: boolean;
  closed?: boolean;
}

export interface Subscribed {
  state: 'unverified' | 'created' | 'refreshed';
  /** Where a subscription that is still unverified would start. */
  from: number;
  truncated: boolean;
  watermarkAt: number;
}

interface AsManager {
  stream: string;
  manager: string;
}

const here = import.meta.url;

export const poll = streamCommand<AsFollower & Start, Page>(here, 'poll');
export const readPush = streamCommand<
  AsFollower & Start & { push: string; lapseMs: number; renewAfterMs: number },
  Page
>(here, 'read-push');
export const endPush = streamCommand<AsFollower & { push: string }>(here, 'end-push');
export const subscribe = streamCommand<
  AsFollower & Start & { subscription: NewSubscription; deadLetters?: number[]; bothSecretsMs: number },
  Subscribed
>(here, 'subscribe');
export const unsubscribe = streamCommand<AsFollower & { id: string }>(here, 'unsubscribe');
export const inspect = streamCommand<AsManager & { id?: string }, { dueAt?: number }>(here, 'inspect');
export const queueAction = streamCommand<
  AsManager & { id: string; action: Omit<Action, 'number'>; dismissMissed?: boolean }
>(here, 'queue-action');
