import { type AsManager, type AsSeat, meetingCommand } from '../command.ts';
import type { WokenBy } from '../waiting/advice.ts';

export type Speaker = AsManager | AsSeat;

/** Identifies a send that may be repeated: a hash of its key, and one of what it said. */
export interface Receipt {
  receipt?: string;
  fingerprint?: string;
}

export interface Sent {
  id: string;
  seq: number;
  unread: number;
  paused?: boolean;
  notListening?: string[];
  unknownNames?: string[];
  lean?: true;
  wokenBy?: WokenBy;
  /** Nothing was stored, and of the other fields there is only `wokenBy`. */
  held?: true;
}

/** As `postMessage` in post.lua takes it. */
export interface Addressee {
  name: string;
  /** The seat's. Absent for `manager` and `all`. */
  id?: string;
}

interface Sending {
  to?: Addressee[];
  quiet?: boolean;
  replyTo?: number;
  after?: number;
  wait?: boolean;
  leanByDefault?: boolean;
  unknownNames?: string[];
  unknownKeys?: string[];
  onlyIfRepeated?: true;
}

const here = import.meta.url;

export const readRoster = meetingCommand<Speaker>(here, 'read-roster');
export const send = meetingCommand<Speaker & Receipt & Sending, Sent>(here, 'send');
export const readOthers = meetingCommand<
  { meeting: string; seat: string; after: number; last: number },
  { through: number }
>(here, 'read-others');
