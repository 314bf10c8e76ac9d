import { Cluster, type Redis } from 'ioredis';
import {
  type Connection,
  FAIL_FAST,
  nodeConnection,
  primariesOf,
  type RedisAddress,
  writeAtEndOfTurn,
} from './connection.ts';

/** Called with `undefined` when messages may have been missed. */
export type Listener<Message> = (message: Message | undefined) => void;

export interface Listening {
  /** Set while the subscription is on its way. Read the store only after it, or a wake-up can slip between. */
  subscribing: Promise<void> | undefined;
  stop(): void;
}

interface Channel {
  listeners: Set<Listener<unknown>>;
  decode(text: string): unknown;
  subscribing?: Promise<void>;
  unusedSince: number;
}

/** A waiter usually comes straight back, so a channel outlives its last listener. */
const LINGER_MS = 30_000;
const UPKEEP_MS = 5000;
const RECONNECT_MS = 100;
const SUBSCRIBE_BATCH = 1000;

/** The process's one subscriber connection, fanned out in memory. */
export class Channels {
  private readonly channels = new Map<string, Channel>();
  private readonly upkeep = setInterval(() => this.tidy(), UPKEEP_MS);
  private subscriber: Redis | undefined;
  private reconnect: NodeJS.Timeout | undefined;
  /** From losing a connection until every listener has been told. Messages are left out meanwhile. */
  private interrupted = true;
  private resubscribing = false;
  private closed = false;

  constructor(
    private readonly address: RedisAddress,
    private readonly redis: Connection,
  ) {
    const announceWhenBack = (connection: Connection): unknown => connection.on('ready', () => this.announceMissed());
    announceWhenBack(redis);
    redis.on('close', () => {
      this.interrupted = true;
    });
    if (redis instanceof Cluster) redis.on('+node', announceWhenBack).nodes().forEach(announceWhenBack);
  }

  /** Whether listeners are hearing every message. */
  get connected(): boolean {
    return this.subscriber?.status === 'ready' && !this.interrupted;
  }

  async connect(): Promise<void> {
    const subscriber = this.newSubscriber();
    this.subscriber = subscriber;
    this.interrupted = this.resubscribing = true;
    subscriber.on('message', (name: string, text: string) => this.deliver(name, text));
    subscriber.once('end', () => {
      if (!this.closed) this.reconnect = setTimeout(() => this.connect(), RECONNECT_MS);
    });
    try {
      await subscriber.connect();
      const names = [...this.channels.keys()];
      for (let from = 0; from < names.length; from += SUBSCRIBE_BATCH) {
        await subscriber.subscribe(...names.slice(from, from + SUBSCRIBE_BATCH));
      }
      this.resubscribing = false;
      this.announceMissed();
    } catch {
      subscriber.disconnect();
    }
  }

  /** `decode` runs once for each message, however many listen. */
  listen<Message>(name: string, decode: (text: string) => Message, listener: Listener<Message>): Listening {
    const channel = this.channels.get(name) ?? this.open(name, decode);
    channel.listeners.add(listener as Listener<unknown>);
    return {
      subscribing: channel.subscribing,
      stop: () => {
        channel.listeners.delete(listener as Listener<unknown>);
        channel.unusedSince = performance.now();
      },
    };
  }

  close(): void {
    this.closed = true;
    clearInterval(this.upkeep);
    clearTimeout(this.reconnect);
    this.subscriber?.disconnect();
  }

  /** A cluster passes every message to every node, so any live node will do. */
  private newSubscriber(): Redis {
    const options = { ...FAIL_FAST, retryStrategy: null, connectionName: 'earshot-subscriber' };
    const nodes =
      this.redis instanceof Cluster ? primariesOf(this.redis).filter(({ status }) => status === 'ready') : [];
    const node = nodes[Math.floor(Math.random() * nodes.length)];
    return node ? node.duplicate(options).on('error', () => {}) : nodeConnection(this.address, options);
  }

  private open(name: string, decode: Channel['decode']): Channel {
    const channel: Channel = { listeners: new Set(), decode, unusedSince: 0 };
    this.channels.set(name, channel);
    const subscriber = this.subscriber;
    // Without a connection there is nothing to wait for: reconnecting subscribes and tells every listener.
    if (subscriber?.status === 'ready') {
      writeAtEndOfTurn(subscriber);
      channel.subscribing = subscriber
        .subscribe(name)
        .catch(() => subscriber.disconnect())
        .then(() => {
          channel.subscribing = undefined;
        });
    }
    return channel;
  }

  private deliver(name: string, text: string): void {
    const channel = this.channels.get(name);
    if (!channel?.listeners.size || this.interrupted) return;
    const message = channel.decode(text);
    for (const listener of channel.listeners) listener(message);
  }

  /** Listeners answer by reading the store, so this waits for whichever connection comes back last. */
  private announceMissed(): void {
    if (this.resubscribing || this.subscriber?.status !== 'ready' || this.redis.status !== 'ready') return;
    this.interrupted = false;
    for (const channel of this.channels.values()) for (const listener of channel.listeners) listener(undefined);
  }

  private tidy(): void {
    const staleBefore = performance.now() - LINGER_MS;
    const stale: string[] = [];
    for (const [name, channel] of this.channels) {
      if (channel.listeners.size > 0 || channel.unusedSince > staleBefore) continue;
      this.channels.delete(name);
      stale.push(name);
    }
    while (this.subscriber && stale.length > 0)
      this.subscriber.unsubscribe(...stale.splice(0, SUBSCRIBE_BATCH)).catch(() => {});
    // Only a command that goes unanswered shows that a silent connection is dead.
    this.subscriber?.ping().catch(() => {});
  }
}
