import type { NotesChange } from '../notes/types.ts';
import type { EndReason, MeetingStatus, Only, SeatStatus } from '../types.ts';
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
  /** For a join or a read: a subscription or a stream wakes the seat, so that it need not wait. */
  pushedTo?: boolean;
  agenda?: string;
  notesChanged?: NotesChange;
}

/** What `join.lua` adds. */
export interface JoinSnapshot extends Snapshot {
  seat: string;
  earlier?: number;
  outcome?: string;
  /** The stored messages that address the seat and that it has not answered. */
  mentions?: string[];
  /** The credential's other seat, which has the name that was asked for. */
  namesake?: string;
}
