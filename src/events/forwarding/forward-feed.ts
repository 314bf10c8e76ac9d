import { now } from '../../base/clock.ts';
import type { Command } from '../../redis/commands.ts';
import { streamCommand } from '../command.ts';
import type { Feed, LaneHost, Step } from '../delivery/feed.ts';
import type { Progress } from '../delivery/progress.ts';
import { entryIn } from '../delivery/tail.ts';
import type { Entry } from '../log/entries.ts';
import { ignoring } from '../refusals.ts';
import type { EventType, Interest } from '../stream-kinds.ts';
import type { Subscription } from '../subscriptions/types.ts';
import { type Pointer, pointerTo } from './pointers.ts';

/** What a forwarding lane gives its destination. */
export interface Forwarded {
  stream: string;
  pointers: Pointer[];
  /** The lane's follower, if `nudgeDestination` has been called for it since the last time. */
  nudged?: string;
}

export interface Forwarding {
  /** The fields that an entry's pointer has besides its place, or nothing for an entry that is not forwarded. */
  describe(entry: Entry, interest: Interest): object | undefined;
  /** For a destination that does more than append: a command that is built on `pointers.lua`. */
  append?: Command<Forwarded>;
}

const POINTERS_PER_APPEND = 100;
const FULL_RETRY_MS = 5000;

const appendPointers = streamCommand<Forwarded>(import.meta.url, 'append-pointers');

/** The event type that `startForwarding` names. Nobody subscribes to it, so it renders and counts nothing. */
export function forwardingType(forwarding: Forwarding): EventType {
  return {
    kind: 'forward',
    replays: false,
    matches: () => false,
    data: () => '{}',
    backlog: async () => 0,
    newFeed: (host) => new ForwardFeed(host, forwarding),
  };
}

/**
 * Appends pointers to another stream, which may be in another cluster slot. The cursor moves only after an append, and
 * the destination drops repeats, so each entry arrives once with no transaction.
 */
class ForwardFeed implements Feed {
  private page: Entry[] | undefined;
  private fullUntil = 0;

  constructor(
    private readonly host: LaneHost,
    private readonly forwarding: Forwarding,
  ) {}

  next(subscription: Subscription, progress: Progress, time: number): Step {
    if (this.fullUntil > time) return this.fullUntil;
    const { host } = this;
    const pointers: Pointer[] = [];
    let position = progress.cursor;
    while (position < host.head && pointers.length < POINTERS_PER_APPEND) {
      const entry = host.tail.recentAt(position + 1) ?? entryIn(this.page, position + 1);
      if (!entry) break;
      const fields = this.forwarding.describe(entry, subscription);
      if (fields) pointers.push({ ...fields, ...pointerTo(entry, host.id, subscription.follower) });
      position++;
    }

    // Each nudge is an action, and `feed` is the number of the last one that the destination has had.
    const nudged = progress.lastAction !== (progress.feed ?? 0);
    if (nudged || pointers.length > 0) {
      const forwarded = { pointers, nudged: nudged ? subscription.follower : undefined };
      return this.append({ stream: subscription.destination as string, ...forwarded }, progress, position);
    }
    progress.cursor = position;
    if (position < host.head) return this.load(position + 1);
    return host.closed ? 'drained' : Infinity;
  }

  forget(): void {
    this.page = undefined;
  }

  private async load(seq: number): Promise<void> {
    this.page = await this.host.tail.pageWith(seq);
  }

  /** What is meant for a destination that has been deleted is dropped. For a full one it waits in this log. */
  private async append(forwarded: Forwarded, progress: Progress, position: number): Promise<void> {
    const { append = appendPointers } = this.forwarding;
    try {
      await append(this.host.context.runner, forwarded).catch(ignoring('no_stream'));
    } catch (error) {
      ignoring('stream_full')(error);
      this.fullUntil = now() + FULL_RETRY_MS;
      return;
    }
    progress.cursor = position;
    progress.feed = progress.lastAction;
  }
}
