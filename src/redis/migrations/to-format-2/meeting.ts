import type { Connection } from '../../connection.ts';
import { loadScript } from '../../script.ts';

/** A meeting's own key in format 1. A deleted meeting keeps it for as long as it has lanes. */
export const MEETING_KEY = /^earshot:1:\{s\d+\}:meeting:[^:]+$/;

/** Returns the function that is called with each meeting's key. It moves all that belongs to the meeting at once. */
export function meetingMover(redis: Connection): (meetingKey: string) => Promise<unknown> {
  return loadScript(redis, new URL('lua/move-meeting.lua', import.meta.url));
}
