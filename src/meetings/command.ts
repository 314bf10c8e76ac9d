import { MEETING_ID, meetingOf, SEAT_ID, seatOf, TASK_ID } from '../base/ids.ts';
import { type Command, defineCommand } from '../redis/commands.ts';
import { KEY_PARTS, keys } from '../redis/keys.ts';
import { ANNOUNCED_CHANGES, AUDIENCES, TAGS, WAKE_RULES } from './messages/wake-rules.ts';
import { NEEDS, NEEDS_FIRST } from './needs/types.ts';
import { Refused } from './refusals.ts';
import { nameKeys, RESERVED_NAMES } from './seats/names.ts';
import type { Agent } from './types.ts';

export const MEETINGS = {
  Refused,
  tables: {
    tags: TAGS,
    audiences: AUDIENCES,
    reservedNameKeys: Object.fromEntries(RESERVED_NAMES.map((name) => [nameKeys(name)[0], true])),
    wakeRules: WAKE_RULES,
    announcedChanges: ANNOUNCED_CHANGES,
    needs: NEEDS,
    needsFirst: NEEDS_FIRST,
    meetingParts: Object.values(KEY_PARTS.MEETING),
  },
};

/** A request of the user `manager`, who has to be the meeting's. */
export interface AsManager {
  meeting: string;
  manager: string;
}

/** A request of the credential `owner`, which has to be the seat's. */
export interface AsSeat {
  meeting: string;
  seat: string;
  owner: string;
  /** The credential's user, who may learn why a seat of another of their credentials has ended. */
  ownersUser?: string;
}

export interface AsTask extends AsSeat {
  task: string;
}

export function meetingOfSeat(seat: string): string {
  if (!SEAT_ID.test(seat)) throw new Refused('no_seat');
  return meetingOf(seat);
}

export function asSeat({ credential, user }: { credential: string; user?: string }, seat: string): AsSeat {
  return { meeting: meetingOfSeat(seat), seat, owner: credential, ownersUser: user };
}

export function asTask({ credential }: Pick<Agent, 'credential'>, task: string): AsTask {
  if (!TASK_ID.test(task)) throw new Refused('no_task');
  return { meeting: meetingOf(task), seat: seatOf(task), owner: credential, task };
}

/** A command on one meeting. */
export function meetingCommand<Input extends { meeting: string }, Result = unknown>(
  moduleUrl: string,
  name: string,
): Command<Input, Result> {
  return defineCommand(MEETINGS, moduleUrl, name, ({ meeting }) => {
    if (!MEETING_ID.test(meeting)) throw new Refused('no_meeting');
    return keys.shardWith(meeting);
  });
}

/** A command on any number of meetings in one shard. */
export function shardCommand<Input extends { shard: number }, Result = unknown>(
  moduleUrl: string,
  name: string,
): Command<Input, Result> {
  return defineCommand(MEETINGS, moduleUrl, name, ({ shard }) => keys.shard(shard));
}
