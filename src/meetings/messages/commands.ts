import { type AsManager, type AsSeat, meetingCommand } from '../command.ts';
import type { Addressee } from './addressing.ts';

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
}

interface Sending {
  to?: Addressee[];
  quiet?: boolean;
  onlyIfRepeated?: true;
}

const here = import.meta.url;

export const readRoster = meetingCommand<Speaker>(here, 'read-roster');
export const send = meetingCommand<Speaker & Receipt & Sending, Sent>(here, 'send');
export const readOthers = meetingCommand<
  { meeting: string; seat: string; after: number; last: number },
  { through: number }
>(here, 'read-others');
