import { meetingCommand } from '../command.ts';
import type { Speaker } from '../messages/commands.ts';

export interface StoredNotes {
  text: string;
  version: number;
  by?: string;
  at?: number;
}

const here = import.meta.url;

export const readNotes = meetingCommand<Speaker & { version?: number }, StoredNotes>(here, 'read-notes');
export const writeNotes = meetingCommand<
  Speaker & { text?: string; append?: string; version?: number },
  StoredNotes & { obstacle?: 'stale' | 'too_large' }
>(here, 'write-notes');
