import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const HELD_KINDS = ['long_poll', 'task', 'stream', 'page'] as const;

/** Every label takes its values from a fixed set. */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly messages = new Counter({
    name: 'earshot_messages_total',
    help: 'Messages accepted.',
    registers: this.registers,
  });

  /** Plain numbers, because a labelled counter hashes its labels on every delivery. */
  readonly attempts = { taken: 0, rejected: 0, refused: 0, down: 0 };

  private readonly attemptsCounter: Counter = new Counter({
    name: 'earshot_delivery_attempts_total',
    help: 'Webhook attempts, by outcome: taken, rejected (410 or 413), refused or down.',
    labelNames: ['outcome'],
    registers: this.registers,
    collect: () => {
      this.attemptsCounter.reset();
      for (const [outcome, count] of Object.entries(this.attempts)) this.attemptsCounter.inc({ outcome }, count);
    },
  });

  readonly deliveryLatency = new Histogram({
    name: 'earshot_delivery_latency_seconds',
    help: 'Time from an event to the 2xx for its webhook.',
    buckets: [0.002, 0.005, 0.01, 0.025, 0.1, 0.5, 2, 10, 60, 600],
    registers: this.registers,
  });

  readonly backlogAge = new Gauge({
    name: 'earshot_backlog_age_seconds',
    help: 'Age of the oldest event that this process is trying to deliver.',
    registers: this.registers,
  });

  readonly streamsLeased = new Gauge({
    name: 'earshot_meetings_held',
    help: 'Meetings whose webhooks this process sends.',
    registers: this.registers,
  });

  readonly listeners = new Gauge({
    name: 'earshot_listeners',
    help: 'Listeners that this process is holding, by kind.',
    labelNames: ['kind'],
    registers: this.registers,
  });

  readonly clientRequests = new Counter({
    name: 'earshot_mcp_requests_total',
    help: 'MCP requests, by app and by whether they declare Tasks and Events.',
    labelNames: ['app', 'tasks', 'events'],
    registers: this.registers,
  });

  readonly memory = new Gauge({
    name: 'process_resident_memory_bytes',
    help: 'Resident memory.',
    registers: this.registers,
    collect() {
      this.set(process.memoryUsage.rss());
    },
  });

  constructor() {
    for (const kind of HELD_KINDS) this.listeners.set({ kind }, 0);
  }

  /** Counts a listener for as long as `listening` runs. */
  async whileListening<T>(kind: (typeof HELD_KINDS)[number], listening: Promise<T>): Promise<T> {
    this.listeners.inc({ kind });
    try {
      return await listening;
    } finally {
      this.listeners.dec({ kind });
    }
  }
}
