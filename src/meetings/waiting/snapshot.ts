import type { NotesChange } from '../notes/types.ts';
import type { EndReason, MeetingStatus, Only, SeatStatus } from '../types.ts';
import type { WokenBy } from './advice.ts';
import type { Gap } from './showing.ts';

/** What `snapshot.lua` finds for a seat. Only a seated seat gets the fields from `head` on. */
export interface Snapshot {
  title: string;
  meetingStatus: MeetingStatus;
  seatStatus: SeatStatus;
  name: string;
  lean?: boolean;
  /** Why the seat last went. */
  endedBy?: EndReason;
  /** The id of the seat's one wait. */
  wait?: string;
  /** What wakes the seat: the wait's choice, or else the seat's default. */
  only: Only;
  from: number;
  read: number;
  quietSince: number;
  ready: boolean;
  head?: number;
  /** The `seq` of the latest message. */
  lastMessage?: number;
  /** The position that the entries in the reply's rows reach. */
  through?: number;
  /** How far views have shown the log to the seat, and the history that they left out. */
  shown?: number;
  gap?: Gap;
  /** A lean seat gets these two only if the roster has changed since `from`. */
  roster?: string[];
  /** The ids of the present seats that are not listening. */
  notListening?: string[];
  /** The first positions that have today's roster, and today's title and status. */
  rosterSeq?: number;
  labelSeq?: number;
  /** The other seats have left. */
  alone?: boolean;
  /** A wait does not get this. */
  wokenBy?: WokenBy;
  /** These two are for a join, and for the first view of a seat that the manager let in or invited. */
  agenda?: string;
  earlier?: number;
  notesChanged?: NotesChange;
}

/** What `join.lua` adds. */
export interface JoinSnapshot extends Snapshot {
  seat: string;
  outcome?: string;
  /** The stored messages that address the seat and that it has not answered. */
  mentions?: string[];
  /** The credential's other seat, which has the name that was asked for. */
  namesake?: string;
}
