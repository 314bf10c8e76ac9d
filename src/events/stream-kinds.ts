import type { Feed, LaneHost } from './delivery/feed.ts';
import type { Entry } from './log/entries.ts';

/** What one follower listens for on one stream. */
export interface Interest {
  stream: string;
  follower: string;
  /** The event type's name. */
  name: string;
  /** Narrows the events in a way that only the event type knows. */
  filter?: string;
}

/** Tells the engine which entries of a stream are events of one type, and how they look. */
export interface EventType {
  /** What its webhook subscriptions count as among listeners, such as `webhook`. */
  kind: string;
  /** Whether it has cursors. */
  replays: boolean;
  matches(entry: Entry, interest: Interest): boolean;
  /** The event's `data`, as JSON. */
  data(entry: Entry, interest: Interest): string;
  /** How many events come after a position, for the credential that owns the follower. */
  backlog(interest: Interest, owner: string, after: number): Promise<number>;
  /** How many events have waited so long in other streams, to be forwarded to this one. */
  unforwarded?(interest: Interest, owner: string, waitedMs: number): Promise<number>;
  /** What its lanes send, if that is not each matching entry in turn. */
  newFeed?(host: LaneHost): Feed;
  /** What a push or a poll gets, for a type that has no cursors. */
  newPuller?(interest: Interest, owner: string, mode: 'push' | 'poll'): Puller;
  /** Set if it matches pointers and its events are what they name. `data` is then given a `Resolved`. */
  followsPointers?: boolean;
}

/** Gives the events that are due now, each as JSON, and the time at which to ask again if no entry comes first. */
export type Puller = (closed: boolean) => Promise<{ events: string[]; nextAt: number }>;

/** Why a follower cannot listen. */
export interface LostAccess {
  /** For a request that it makes now. */
  error: Error;
  /** For a listener that was running. */
  reason: string;
}

/** A kind of stream, as the layer that owns it plugs it into the engine. */
export interface StreamKind {
  /** Its streams' ids start with this and an underscore. */
  idPrefix: string;
  eventTypes: Record<string, EventType>;
  explainLostAccess(interest: Interest, owner: string): Promise<LostAccess>;
  /** A sentence for each reason for which it ends listeners, `closed` and `deleted` among them. */
  endReasons: Record<string, string>;
  /** What names a subscription in a log line, and in its manager's list. */
  logFields(interest: Interest): object;
  listFields(interest: Interest & { followerName: string; owner: string }): Promise<object> | object;
  /**
   * A follower has got its first suspended subscription, or lost its last. This is called again and again until a
   * command has run `takeReachability` of `includes/unreachable.lua`.
   */
  onReachabilityChanged?(stream: string): Promise<unknown>;
}

export class StreamKinds {
  private readonly byPrefix = new Map<string, StreamKind>();

  add(streamKind: StreamKind): void {
    this.byPrefix.set(streamKind.idPrefix, streamKind);
  }

  of(streamId: string): StreamKind {
    return this.byPrefix.get(streamId.slice(0, streamId.indexOf('_'))) as StreamKind;
  }

  /** Every kind of webhook subscription that there can be. */
  listenerKinds(): string[] {
    return [...this.byPrefix.values()].flatMap(({ eventTypes }) => Object.values(eventTypes).map(({ kind }) => kind));
  }

  eventTypeOf({ stream, name }: Interest): EventType {
    return this.of(stream).eventTypes[name] as EventType;
  }
}
