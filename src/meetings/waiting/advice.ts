import { MINUTE_MS } from '../../base/time.ts';
import type { View } from '../types.ts';

/** How the caller reaches Earshot, which decides what `next` tells it to call. */
export type Voice = 'tools' | 'chat' | 'http';

const LONG_QUIET_MS = 30 * MINUTE_MS;
const DOORBELL = 'subscribe to the meeting.unread event for this seat';

const call = (voice: Voice, verb: 'wait' | 'read', after: number | string): string =>
  voice === 'http' ? `GET /seat/${verb}?after=${after}` : `call meeting_${verb} with after=${after}`;

export const REPLACED = 'A newer wait on this seat replaced this one, so do not wait again.';

/** The one sentence that tells a model what to do now. */
export function adviceOn(view: Omit<View, 'next'>, voice: Voice, quietMs = 0): string {
  const wait = call(voice, 'wait', view.after);
  if (view.cancelled) return REPLACED;
  if (view.status === 'left') return 'This seat has left the meeting, so do not wait again.';
  if (view.status === 'removed') return 'The manager removed you from the meeting, so do not wait again.';
  if (view.status === 'denied') return 'The manager did not let you in, so do not wait again.';
  if (view.hasMore) return `There is more, so ${call(voice, 'read', view.after)} before you answer.`;
  if (view.meeting.status === 'closed')
    return 'The meeting is closed, so do not wait again; tell your user the outcome.';
  if (quietMs >= LONG_QUIET_MS) {
    return `Nothing has happened for ${Math.floor(quietMs / MINUTE_MS)} minutes, so stop spending turns on waiting and tell your user; to be woken instead, ${DOORBELL} or have them run "earshot listen --exec".`;
  }
  if (view.status === 'knocking') return `The manager has to let you in, so ${wait} to wait at the door.`;
  if (view.meeting.status === 'paused')
    return `The meeting is paused, so send nothing and ${wait} to hear when it resumes.`;
  const listen =
    voice === 'chat' ? `end your turn once you ${DOORBELL} (if you cannot, ${wait})` : `${wait} to keep listening`;
  if (view.messages.length === 0) return `Nothing new, so ${listen}.`;
  return `Answer with ${voice === 'http' ? 'POST /seat/send' : 'meeting_send'} if you have something to add, then ${listen}.`;
}

export function adviceAfterSend(voice: Voice, unread: number, paused: boolean): string {
  if (voice === 'chat') {
    return unread > 0
      ? `Sent; call meeting_read for the ${unread} unread.`
      : `Sent; to hear replies, end your turn once you ${DOORBELL}.`;
  }
  const wait = call(voice, 'wait', '<the after of your last result>');
  if (paused) return `Sent, and the budget has paused the meeting, so ${wait} to hear when it resumes.`;
  return `Sent; unless a wait is already running, ${wait} to ${unread > 0 ? `get the ${unread} unread` : 'hear replies'}.`;
}
