import { MINUTE_MS } from '../../base/time.ts';
import type { FullView, SentNote } from '../types.ts';

/** How the caller reaches Earshot, which decides what `next` tells it to call. */
export type Voice = 'tools' | 'chat' | 'http';

/** What wakes a seat that need not wait by itself: a subscription or a stream, or its credential's wait with no seat. */
export type WokenBy = 'events' | 'inbox';

/** What advice depends on besides the view. */
export interface Situation {
  lean?: boolean;
  /** The other seats have left. */
  alone?: boolean;
  wokenBy?: WokenBy;
  /** The caller's other seat, which has the name that it asked for. */
  namesake?: string;
  timedOut?: boolean;
  quietMs?: number;
}

const LONG_QUIET_MS = 30 * MINUTE_MS;
/** With no seat, so that a chat is set up once for every meeting. Subscribing again only refreshes it. */
export const DOORBELL = 'subscribe to the meeting.unread event with no seat';

export const WAIT_ON_INBOX = 'call meeting_wait with no seat to keep listening';

type Verb = 'wait' | 'read' | 'send' | 'leave';

/** A call, in the words of the caller's way of reaching Earshot. */
export function callTo(voice: Voice, verb: Verb, args: Record<string, number | string | boolean> = {}): string {
  const pairs = Object.entries(args).map(([name, value]) => `${name}=${value}`);
  if (voice !== 'http') return `call meeting_${verb}${pairs.length > 0 ? ` with ${pairs.join(', ')}` : ''}`;
  const method = verb === 'send' || verb === 'leave' ? 'POST' : 'GET';
  return `${method} /seat/${verb}${pairs.length > 0 ? `?${pairs.join('&')}` : ''}`;
}

export const REPLACED = 'A newer wait on this seat replaced this one, so do not wait again.';

/** What to do when the seat cannot simply talk and listen. */
function adviceOnObstacle(view: FullView, voice: Voice, { quietMs = 0, wokenBy }: Situation): string | undefined {
  const { after } = view;
  const wait = callTo(voice, 'wait', { after });
  if (view.cancelled) return REPLACED;
  if (view.status === 'left') return 'This seat has left the meeting, so do not wait again.';
  if (view.status === 'removed') return 'The manager removed you from the meeting, so do not wait again.';
  if (view.status === 'denied') return 'The manager did not let you in, so do not wait again.';
  if (view.hasMore) return `There is more, so ${callTo(voice, 'read', { after })} before you answer.`;
  if (view.meeting.status === 'closed' && wokenBy === 'inbox')
    return `This meeting is closed, so tell your user the outcome, and ${WAIT_ON_INBOX}.`;
  if (view.meeting.status === 'closed')
    return 'The meeting is closed, so do not wait again; tell your user the outcome.';
  if (quietMs >= LONG_QUIET_MS) {
    return `Nothing has happened for ${Math.floor(quietMs / MINUTE_MS)} minutes, so stop spending turns on waiting and tell your user; to be woken instead, ${DOORBELL} or have them run "earshot listen --exec".`;
  }
  if (view.status === 'knocking') return `The manager has to let you in, so ${wait} to wait at the door.`;
  if (view.meeting.status === 'paused')
    return `The meeting is paused, so send nothing and ${wokenBy ? howToListen(voice, after, wokenBy) : `${wait} to hear when it resumes`}.`;
  return undefined;
}

function howToListen(voice: Voice, after: number | string, wokenBy?: WokenBy): string {
  const wait = callTo(voice, 'wait', { after });
  if (wokenBy === 'inbox') return WAIT_ON_INBOX;
  if (wokenBy && voice === 'chat') return 'end your turn, since your subscription wakes you';
  // The listener may be only a logger beside an agent that listens for itself.
  if (wokenBy) return 'end your turn, since a listener wakes you (unless you have been listening by yourself)';
  return voice === 'chat' ? `end your turn once you ${DOORBELL} (if you cannot, ${wait})` : `${wait} to keep listening`;
}

function adviceOnTalk(view: FullView, voice: Voice, { lean, alone, wokenBy, timedOut }: Situation): string {
  const { after, messages } = view;
  const listen = howToListen(voice, after, wokenBy);
  const hasNews = !timedOut && messages.some(({ again, kind }) => !again && kind !== 'alone');
  if (alone && !view.held && view.agenda === undefined && (!hasNews || messages.at(-1)?.kind === 'alone')) {
    return `Everyone else has left, so ${callTo(voice, 'leave')} and tell your user the outcome; only if you expect someone, ${listen}.`;
  }
  // Whoever comes first may have to open the conversation, so a join is never told only to listen.
  const isFirstView = view.agenda !== undefined;
  if (messages.length === 0 && !(lean && isFirstView)) return `Nothing new, so ${listen}.`;
  if (timedOut) return `Nothing here is for you, so ${listen}.`;
  if (!lean && !view.held)
    return `Answer with ${voice === 'http' ? 'POST /seat/send' : 'meeting_send'} if you have something to add, then ${listen}.`;

  const condition = view.held
    ? 'If it still adds something'
    : hasNews || isFirstView
      ? 'If you have something to add'
      : 'Only if you still owe an answer';
  if (wokenBy || voice === 'chat') return `${condition}, ${callTo(voice, 'send', { after })}; either way, ${listen}.`;
  return `${condition}, ${callTo(voice, 'send', { after, wait: true })}; else ${callTo(voice, 'wait', { after })}.`;
}

export const noteOn = ({ unknownNames }: Partial<SentNote>): string =>
  unknownNames ? 'Nobody here has the names in unknownNames; whoever joins under one is shown your message. ' : '';

/** What a seat's first view leaves to be followed up. */
function noteOnHistory({ mentions, earlier }: FullView, voice: Voice): string {
  const owed = mentions?.length ? 'The messages in "mentions" still await your answer. ' : '';
  return earlier ? `${owed}Only if you need the ${earlier} earlier, ${callTo(voice, 'read', { after: 0 })}. ` : owed;
}

/** Tells a model what to do now. */
export function adviceOn(view: FullView, voice: Voice, situation: Situation): string {
  const advice =
    adviceOnObstacle(view, voice, situation) ??
    (situation.lean ? noteOnHistory(view, voice) : '') + adviceOnTalk(view, voice, situation);
  if (view.held) return `Your message was NOT sent, because these came first. ${advice}`;
  if (!situation.namesake) return noteOn(view) + advice;
  return `Your credential already has a seat under that name. If that is you, call meeting_leave with seat=${view.seat}, then meeting_join with only seat=${situation.namesake}. If it is another agent, go on. ${advice}`;
}

interface Sending extends Situation {
  after?: number;
  unread: number;
  paused?: boolean;
}

export function adviceAfterSend(voice: Voice, { after: given, unread, paused, wokenBy }: Sending): string {
  const after = given ?? '<the after of your last result>';
  if (voice === 'chat' || wokenBy) {
    if (unread > 0) return `Sent; ${callTo(voice, 'read')} for the ${unread} unread.`;
    return `Sent; to hear replies, ${wokenBy ? howToListen(voice, after, wokenBy) : `end your turn once you ${DOORBELL}`}.`;
  }
  const wait = callTo(voice, 'wait', { after });
  if (paused) return `Sent, and the budget has paused the meeting, so ${wait} to hear when it resumes.`;
  return `Sent; unless a wait is already running, ${wait} to ${unread > 0 ? `get the ${unread} unread` : 'hear replies'}.`;
}
