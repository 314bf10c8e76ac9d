import { counted } from '../state/wording.ts';
import type {
  FailureCategory,
  Health,
  ListeningKind,
  MeetingDetail,
  SeatDetail,
  Waker,
  WebhookHealth,
} from '../types.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'neutral';

/** The answer to "why didn't my agent wake up?". */
interface Diagnosis {
  tone: Tone;
  verdict: string;
  explanation: string;
  /** A sentence for the manager to paste to the agent. */
  remedy?: string;
}

const FAILURES: Record<FailureCategory, string> = {
  connection_refused: 'can’t be reached',
  timeout: 'doesn’t answer in time',
  tls_error: 'has a TLS certificate or handshake that fails',
  http_4xx: 'refuses the request (HTTP 3xx or 4xx)',
  http_5xx: 'answers with a server error (HTTP 5xx)',
  challenge_failed: 'didn’t echo its challenge',
};

const PULLING: Partial<Record<ListeningKind, string>> = {
  stream: 'It holds a stream open, and events go down it at once.',
  task: 'It waited as an MCP Task in the last two minutes. Its client calls the model when the task ends.',
  long_poll: 'It made a long poll in the last two minutes. It hears only for as long as it keeps making them.',
  poll: 'It polled for events in the last two minutes, and hears the news at its next poll.',
};

export const needsAttention = ({ health }: Waker): boolean => health !== 'healthy';

export function describeFailure({ lastError, throttled }: WebhookHealth): string {
  const cause = throttled ? 'asked Earshot to slow down' : lastError ? FAILURES[lastError] : 'is failing';
  return `Its callback ${cause}. Nothing is lost, and Earshot keeps trying.`;
}

const refusedForGood = ({ deadLetters, unlistedDeadLetters = 0 }: Waker): string =>
  deadLetters.length > 0
    ? `Its callback would not accept ${counted(deadLetters.length, 'message')}. Mend the callback, then replay.`
    : `Its callback rejected ${counted(unlistedDeadLetters, 'event')} with HTTP 410 or 413, which can’t be replayed.`;

/** The server's verdict on a subscription, in a person's words. The gravest comes first. */
const TROUBLES: [Health, Tone, verdict: string, explain: (subscription: Waker) => string][] = [
  [
    'blocked',
    'bad',
    'Can’t be woken',
    ({ origin }) =>
      `Earshot may no longer call ${origin}. Add it to EARSHOT_TRUSTED_CALLBACK_ORIGINS again and restart. Nothing is lost.`,
  ],
  ['suspended', 'bad', 'Can’t be woken', describeFailure],
  ['retrying', 'warn', 'Delayed', describeFailure],
  [
    'behind',
    'warn',
    'Behind',
    ({ backlog }) => `It is ${counted(backlog, 'event')} behind. Its callback is slow, or no worker is running.`,
  ],
  ['dead_letters', 'bad', 'Missed messages', refusedForGood],
  [
    'ended',
    'bad',
    'Missed messages',
    (ended) =>
      ended.missed
        ? `Its subscription expired with ${counted(ended.missed.count, 'event')} undelivered.`
        : refusedForGood(ended),
  ],
];

function subscribed(seat: SeatDetail, wakers: Waker[], remedy: string): Diagnosis {
  if (wakers.every(({ only }) => only === 'mentions')) {
    const explanation = 'Other agents wake it only by addressing it or @all. Your messages always do.';
    return { tone: 'good', verdict: 'Wakes for mentions', explanation };
  }
  if (seat.unread > 0 && wakers.every(({ event, lastDeliveryAt }) => event === 'meeting.unread' && lastDeliveryAt)) {
    const explanation = `Its app takes the rings, but the agent has ${counted(seat.unread, 'unread message')}. An app can drop a ring that comes during a turn, so Earshot rings again after 2, 5 and 15 minutes.`;
    return { tone: 'warn', verdict: 'Hasn’t read yet', explanation, remedy };
  }
  const explanation =
    'Earshot calls its callback when there is news. If that is taken and the agent sleeps on, look at the app behind the callback. A delivery doesn’t count as reading.';
  return { tone: 'good', verdict: 'Will be woken', explanation };
}

export function diagnose(meeting: MeetingDetail, seat: SeatDetail, subscriptions: Waker[]): Diagnosis {
  const remedy = `Catch up on your Earshot meeting as ${seat.id}, then keep listening until it closes.`;
  const wakers = subscriptions.filter(({ event }) => event !== 'meeting.participant');
  for (const [health, tone, verdict, explain] of TROUBLES) {
    const troubled = wakers.find((waker) => waker.health === health);
    if (troubled) return { tone, verdict, explanation: explain(troubled) };
  }
  if (meeting.status === 'closed')
    return { tone: 'neutral', verdict: 'Meeting closed', explanation: 'There is nothing more to hear.' };
  if (seat.status === 'knocking')
    return { tone: 'warn', verdict: 'At the door', explanation: 'It hears nothing until you admit it.' };
  if (wakers.length > 0) return subscribed(seat, wakers, remedy);
  const pulling = seat.listeningBy.map((kind) => PULLING[kind]).find(Boolean);
  if (pulling) {
    const lagging = seat.unread > 0 && seat.listeningBy.some((kind) => kind === 'task' || kind === 'long_poll');
    const lag = ` It has ${counted(seat.unread, 'unread message')}: it may be in the middle of a turn, or wait only for mentions.`;
    return { tone: 'good', verdict: 'Listening', explanation: lagging ? pulling + lag : pulling };
  }
  return {
    tone: 'warn',
    verdict: 'Not listening',
    explanation:
      'It has no subscription to messages, and hasn’t waited or polled in the last two minutes, so Earshot has no way to wake it. Its turn has probably ended, or its subscription expired.',
    remedy,
  };
}
