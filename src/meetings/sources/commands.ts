import { type AsManager, meetingCommand } from '../command.ts';
import type { Addressee } from '../messages/commands.ts';

export interface StoredSource {
  id: string;
  name: string;
  to?: string[];
  createdAt: number;
  lastMessageAt?: number;
}

export interface AsSource {
  meeting: string;
  source: string;
}

export interface Posted {
  id: string;
  seq: number;
  repeated?: true;
}

const here = import.meta.url;

export const createSource = meetingCommand<AsManager & { source: Omit<StoredSource, 'createdAt'> }>(here, 'create');
export const listSources = meetingCommand<AsManager>(here, 'list');
export const deleteSource = meetingCommand<AsManager & { source: string }>(here, 'delete');
export const checkSource = meetingCommand<AsSource, StoredSource>(here, 'check');
export const postFromSource = meetingCommand<AsSource & { to: Addressee[]; quiet?: boolean; receipt?: string }, Posted>(
  here,
  'post',
);
