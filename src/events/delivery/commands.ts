import { shardCommand, streamCommand } from '../command.ts';
import type { Ending } from './lane.ts';

/** What a lease holder has seen of a stream, which `fence.lua` compares with the store. */
export interface Seen {
  epoch: number | undefined;
  head: number;
  /** The id of the entry at `head`. */
  headId: string;
  revision: number;
}

export interface Leased {
  epoch: number;
  revision: number;
  head: number;
  closed: boolean;
}

/** Without an epoch, the stream is another worker's or has no lanes, or the caller's leases have all `lapsed`. */
export type LeaseResult = Leased | { epoch?: undefined; lapsed?: boolean };

/** What `save.lua` is told about one stream. */
export interface Report extends Seen {
  id: string;
  /** When something is next due: 0 for now, absent for never. */
  dueAt?: number;
  /** How many lanes' progress is among the raw arguments. */
  saved: number;
  suspended?: Record<string, boolean>;
  retiring?: Record<string, Ending>;
}

interface Saved {
  /** The lease is no longer the caller's. */
  lost?: boolean;
  /** The stream has been revised since the caller read it. */
  behind?: boolean;
  needsWorker?: boolean;
  /** Lanes that it wanted to retire, but that have been given more to do. */
  kept?: string[];
}

const here = import.meta.url;

export const lease = streamCommand<{ stream: string; holder: string; seen: Seen; leaseMs?: number }, LeaseResult>(
  here,
  'lease',
);
export const reviseStream = streamCommand<{ stream: string }>(here, 'revise-stream');
export const save = shardCommand<
  { shard: number; holder: string; release: boolean; reports: Report[] },
  Record<string, Saved>
>(here, 'save');
export const sweep = shardCommand<
  { shard: number; nextSweepMs: number; timerHorizonMs: number },
  Record<string, number>
>(here, 'sweep');
