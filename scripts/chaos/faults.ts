import { setTimeout as sleep } from 'node:timers/promises';
import { cutConnections, wipeJobs } from '../../test/support/redis.ts';
import type { Deployment, Worker } from './deployment.ts';
import type { Dice } from './dice.ts';

export interface Fault {
  name: string;
  /** Whether it can lose an acknowledgement that no saved cursor records. */
  mayRepeat: boolean;
  /** Nothing can be delivered until it is over, so the 15 s start then. */
  stopsEverything?: boolean;
  /** Resolves once the fault is mended. */
  strike(target: { deployment: Deployment; worker: Worker; dice: Dice }): Promise<unknown>;
}

/** Past the lease's 8 s, and long enough for the other worker to take over. */
const PAST_THE_LEASE_MS = 13_000;

async function freeze({ child }: Worker, ms: number): Promise<void> {
  child.process.kill('SIGSTOP');
  await sleep(ms);
  child.process.kill('SIGCONT');
}

export const PROCESS_FAULTS: Fault[] = [
  {
    name: 'kill a worker',
    mayRepeat: true,
    strike: ({ worker }) => worker.child.stop('SIGKILL').then(() => worker.start()),
  },
  { name: 'stop a worker', mayRepeat: false, strike: ({ worker }) => worker.child.stop().then(() => worker.start()) },
  { name: 'freeze a worker', mayRepeat: true, strike: ({ worker, dice }) => freeze(worker, dice.between(500, 9000)) },
  {
    name: 'freeze a worker past its lease',
    mayRepeat: true,
    strike: ({ worker }) => freeze(worker, PAST_THE_LEASE_MS),
  },
  {
    name: "silence a worker's network",
    mayRepeat: true,
    async strike({ worker: { network }, dice }) {
      network.silence();
      await sleep(dice.between(2000, PAST_THE_LEASE_MS));
      network.mend();
    },
  },
  {
    name: 'kill the api',
    mayRepeat: false,
    strike: ({ deployment }) => deployment.api.child.stop('SIGKILL').then(() => deployment.restartApi()),
  },
];

export const REDIS_FAULTS: Fault[] = [
  {
    name: 'kill Redis',
    mayRepeat: true,
    stopsEverything: true,
    async strike({ deployment: { redis }, dice }) {
      await redis.child.stop('SIGKILL');
      await sleep(dice.oneIn(4) ? 9000 : dice.between(0, 2000));
      await redis.restart();
    },
  },
  {
    name: "cut Redis's connections",
    mayRepeat: true,
    async strike({ deployment: { redis }, dice }) {
      for (let cuts = dice.between(1, 5); cuts > 0; cuts--) {
        await cutConnections(redis.client);
        await sleep(dice.between(20, 400));
      }
    },
  },
  { name: "wipe BullMQ's keys", mayRepeat: false, strike: ({ deployment }) => wipeJobs(deployment.redis.client) },
];
