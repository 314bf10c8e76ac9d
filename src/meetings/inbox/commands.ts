import type { Forwarded } from '../../events/forwarding/forward-feed.ts';
import { Refused } from '../../events/refusals.ts';
import { type Command, defineCommand } from '../../redis/commands.ts';
import { keys } from '../../redis/keys.ts';
import { shardCommand } from '../command.ts';
import type { Unread } from '../listening/ringing.ts';
import type { WakeRule } from '../messages/wake-rules.ts';
import type { Only } from '../types.ts';
import type { Voice } from '../waiting/advice.ts';

/** The wake rules that a wait or a doorbell can have. */
const UNREAD_RULES: WakeRule[] = ['all', 'notQuiet', 'relevant', 'mentions'];

/** An inbox is a stream, so its commands refuse as the engine's do. */
const INBOXES = { Refused, tables: { unreadRules: UNREAD_RULES } };

function inboxCommand<Input extends { stream: string }, Result = unknown>(name: string): Command<Input, Result> {
  return defineCommand(INBOXES, import.meta.url, name, ({ stream }) => keys.shardWith(stream));
}

/** A request of the credential `owner`, whose inbox `stream` is. */
export interface AsOwner {
  stream: string;
  owner: string;
}

interface InShard {
  shard: number;
  owner: string;
}

/** A seat that may have something unread, and the `seq` of the inbox's latest entry for it. */
export interface Candidate {
  seat: string;
  seq: number;
}

export interface SeatUnread extends Unread {
  read: number;
  head: number;
}

export interface TaskRequest {
  only?: Only;
  voice: Voice;
  resultBytes?: number;
}

export interface Ending {
  /** The answer, as JSON. */
  answer?: string;
  cancelled?: 'replaced' | 'requested';
}

export interface StoredTask extends TaskRequest, Ending {
  id: string;
  createdAt: number;
  endedAt?: number;
}

interface Presence {
  /** Counts the changes of the inbox's follower, so that older word never replaces newer. */
  changes: number;
  listeningBy: Record<string, number>;
  /** One of its subscriptions is suspended. */
  unreachable?: true;
}

export const create = inboxCommand<AsOwner & { user: string }, { open: boolean }>('create');
export const finishOpening = inboxCommand<{ stream: string }>('finish-opening');
export const deleteInbox = inboxCommand<{ stream: string }>('delete');
export const append = inboxCommand<Forwarded>('append');
export const countBacklog = inboxCommand<{ stream: string; rule: WakeRule; after: number }, { count: number }>(
  'count-backlog',
);
export const readCandidates = inboxCommand<
  { stream: string; rule: WakeRule; forget: Candidate[]; below?: number; count: number },
  { head: number }
>('read-candidates');
export const startWait = inboxCommand<
  AsOwner & { wait: string; kind: 'long_poll' | 'task'; task?: TaskRequest },
  { task: StoredTask }
>('start-wait');
export const checkWait = inboxCommand<
  AsOwner & { task?: string; ending?: Ending },
  { wait?: string; task?: StoredTask }
>('check-wait');
export const readPresence = inboxCommand<{ stream: string; shared?: Presence }, { owner: string; presence?: Presence }>(
  'read-presence',
);

const here = import.meta.url;

export const register = shardCommand<InShard & { inbox: string }>(here, 'register');
export const feedFromSeats = shardCommand<InShard & { seats: { meeting: string; seat: string }[] }>(
  here,
  'feed-from-seats',
);
export const countInSeats = shardCommand<
  InShard & { rule: WakeRule; seats: { meeting: string; seat: string; since: number }[] },
  Record<string, SeatUnread>
>(here, 'count-in-seats');
export const countUnforwarded = shardCommand<InShard & { rule: WakeRule; waitedMs: number }, { count: number }>(
  here,
  'count-unforwarded',
);
export const sharePresence = shardCommand<InShard & { presence: Presence }>(here, 'share-presence');
