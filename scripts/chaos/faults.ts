import { setTimeout as sleep } from 'node:timers/promises';
import { cutConnections, wipeJobs } from '../../test/support/redis.ts';
import { until } from '../../test/support/until.ts';
import type { Deployment, Worker } from './deployment.ts';
import type { Dice } from './dice.ts';

interface Target {
  deployment: Deployment;
  worker: Worker;
  dice: Dice;
}

export interface Fault {
  name: string;
  /** How often it may send one subscription back to its saved cursor. With 0 it explains no repeat. */
  rewinds: number;
  /** It does its harm in the moment that it strikes, however long mending takes. */
  instant?: boolean;
  /** Nothing can be delivered until it is over, so the 15 s start then. */
  stopsEverything?: boolean;
  /** Resolves once the fault is mended, or is in place if it has `lift`. */
  strike(target: Target): Promise<unknown>;
  /** Ends a fault under which delivery has to catch up. */
  lift?(target: Target): Promise<unknown>;
}

/** Past the lease's 8 s, and long enough for the other worker to take over. */
const PAST_THE_LEASE_MS = 13_000;
const CLOCK_STEP_MS = 5 * 60_000;
const MIB = 2 ** 20;
/** Another worker takes over, and the struck one finishes the request that it had in hand. */
const TAKEOVER_AND_STRAGGLER = 2;

async function freeze({ child }: Worker, ms: number): Promise<void> {
  child.process.kill('SIGSTOP');
  await sleep(ms);
  child.process.kill('SIGCONT');
}

const killWorker = ({ worker }: Target): Promise<void> => worker.child.stop('SIGKILL').then(() => worker.start());
const unlimitMemory = ({ deployment }: Target): Promise<unknown> =>
  deployment.redis.client.config('SET', 'maxmemory', 0);

const PROCESS_FAULTS: Fault[] = [
  { name: 'kill a worker', rewinds: 1, instant: true, strike: killWorker },
  { name: 'stop a worker', rewinds: 0, strike: ({ worker }) => worker.child.stop().then(() => worker.start()) },
  {
    name: 'freeze a worker',
    rewinds: TAKEOVER_AND_STRAGGLER,
    strike: ({ worker, dice }) => freeze(worker, dice.between(500, 9000)),
  },
  {
    name: 'freeze a worker past its lease',
    rewinds: TAKEOVER_AND_STRAGGLER,
    strike: ({ worker }) => freeze(worker, PAST_THE_LEASE_MS),
  },
  {
    name: "silence a worker's network",
    rewinds: TAKEOVER_AND_STRAGGLER,
    async strike({ worker: { network }, dice }) {
      network.silence();
      await sleep(dice.between(2000, PAST_THE_LEASE_MS));
      network.mend();
    },
  },
  {
    name: 'kill the api',
    rewinds: 0,
    strike: ({ deployment }) => deployment.api.child.stop('SIGKILL').then(() => deployment.restartApi()),
  },
  {
    // A takeover is what needs timers, leases and sweeps to go on.
    name: 'step the clocks back and kill a worker',
    rewinds: 1,
    instant: true,
    strike: (target) => target.deployment.setClocks(-CLOCK_STEP_MS).then(() => killWorker(target)),
    lift: ({ deployment }) => deployment.setClocks(0),
  },
];

const REDIS_FAULTS: Fault[] = [
  {
    name: 'kill Redis',
    rewinds: 1,
    stopsEverything: true,
    async strike({ deployment: { redis }, dice }) {
      await redis.child.stop('SIGKILL');
      await sleep(dice.oneIn(4) ? 9000 : dice.between(0, 2000));
      await redis.restart();
    },
  },
  {
    name: "cut Redis's connections",
    rewinds: 1,
    async strike({ deployment: { redis }, dice }) {
      for (let cuts = dice.between(1, 5); cuts > 0; cuts--) {
        await cutConnections(redis.client);
        await sleep(dice.between(20, 400));
      }
    },
  },
  { name: "wipe BullMQ's keys", rewinds: 0, strike: ({ deployment }) => wipeJobs(deployment.redis.client) },
  {
    // Earshot refuses new messages here, and still delivers those that it has accepted.
    name: 'fill the store',
    rewinds: 0,
    async strike({ deployment }) {
      const refusedBefore = deployment.refusedAsFull;
      await deployment.leaveRoom(3 * MIB);
      await until(() => deployment.refusedAsFull > refusedBefore, 60_000);
      await sleep(2000);
    },
    lift: unlimitMemory,
  },
  {
    // As when another program shares the Redis, which then refuses Earshot's own writes too.
    name: 'overfill the store',
    rewinds: 1,
    stopsEverything: true,
    async strike(target) {
      await target.deployment.leaveRoom(-MIB / 2);
      await sleep(target.dice.between(1000, 5000));
      await unlimitMemory(target);
    },
  },
];

export const FAULTS = [...PROCESS_FAULTS, ...REDIS_FAULTS];

/** The faults of each round, without end: those named, or else every one in turn and at times a second beside it. */
export function* roundsOf(dice: Dice, only?: string[]): Generator<Fault[], never> {
  const deck = dice.deal(FAULTS);
  for (let round = 0; ; round++) {
    const first = only ? FAULTS.find(({ name }) => name === only[round % only.length]) : deck.next().value;
    if (!first) throw new Error(`Not all of these are faults: ${only}.`);
    const others = PROCESS_FAULTS.includes(first) ? REDIS_FAULTS : PROCESS_FAULTS;
    yield !only && dice.oneIn(3) ? [first, dice.pick(others)] : [first];
  }
}
