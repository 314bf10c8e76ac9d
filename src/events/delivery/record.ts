import { isFinal, type Outcome, type RetrySchedule } from './outcome.ts';
import { ascending, type FailedEvent, leastTried, MOST_RETRIES, type Progress } from './progress.ts';

const MOST_DEAD_LETTERS = 1000;
/** A follow-up comes straight after its probe or not at all. Later, the endpoint may simply be back. */
const FOLLOW_UP_WITHIN_MS = 1000;

/**
 * Changes a lane's progress by how one attempt ended. `seq` is absent for what is not an entry of the log, whose every
 * failure counts as the endpoint being down.
 */
export function recordOutcome(
  progress: Progress,
  seq: number | undefined,
  outcome: Outcome,
  schedule: RetrySchedule,
  now: number,
): void {
  if (isFinal(outcome)) {
    if (outcome.verdict === 'delivered') progress.lastDeliveryAt = now;
    if (seq !== undefined) finish(progress, seq, schedule, now);
    if (outcome.verdict === 'rejected') deadLetterRejected(progress, seq);
    // An event with no `seq` reports the present state, so an accepted one supersedes those that were rejected.
    else if (seq === undefined) progress.unlistedDeadLetters = undefined;
    progress.outage = progress.suspendedAt = undefined;
  } else {
    progress.lastError = outcome.error;
    progress.failedSince ??= now;
    if (seq !== undefined && blamesEvent(progress, seq, outcome, schedule))
      recordEventFailure(progress, seq, outcome, schedule, now);
    else recordOutage(progress, seq, outcome, schedule, now);
  }
  if (!progress.outage && progress.retries.length === 0) progress.failedSince = progress.lastError = undefined;
}

/**
 * Whether a failure counts against this event, and not as an outage. A timeout or a 503 does only if no outage is under
 * way, and the event has been overtaken or has no attempts left while an older one does the probing.
 */
function blamesEvent({ outage, retries }: Progress, seq: number, outcome: Outcome, schedule: RetrySchedule): boolean {
  if (outcome.verdict === 'failed') return true;
  const event = retries.find((retry) => retry.seq === seq);
  if (!event || outage || outcome.concernsEveryEvent) return false;
  return Boolean(event.overtaken) || (event !== retries[0] && schedule.isUsedUp(event.failures));
}

/** The endpoint has answered for this event for good. */
function finish(progress: Progress, seq: number, schedule: RetrySchedule, now: number): void {
  if (seq > progress.cursor) progress.cursor = seq;
  else if (progress.replaying[0] === seq) progress.replaying.shift();
  if (progress.retries.length === 0) return;

  const acceptedNone = progress.retries.length > 1 && !progress.retries.some(({ overtaken }) => overtaken);
  progress.retries = progress.retries.filter((event) => event.seq !== seq);
  for (const event of progress.retries) {
    // The endpoint may just have been mended, so no event becomes a dead letter by its failures from before.
    if (progress.outage || acceptedNone || (schedule.isUsedUp(event.failures) && !event.overtaken)) event.retryAt = now;
    if (event.seq < seq) event.overtaken = true;
  }
}

const hasRoomForDeadLetter = ({ deadLetters, replaying }: Progress): boolean =>
  deadLetters.length + replaying.length < MOST_DEAD_LETTERS;

function deadLetter(progress: Progress, seq: number): void {
  progress.deadLetters = [...progress.deadLetters, seq].sort(ascending);
  progress.retries = progress.retries.filter((event) => event.seq !== seq);
  progress.replaying = progress.replaying.filter((replayed) => replayed !== seq);
}

/** The specification forbids both retrying a rejected event and stopping for it, so one that can't be listed is counted. */
function deadLetterRejected(progress: Progress, seq: number | undefined): void {
  if (seq !== undefined && hasRoomForDeadLetter(progress)) deadLetter(progress, seq);
  else progress.unlistedDeadLetters = (progress.unlistedDeadLetters ?? 0) + 1;
}

/** Counts a failure against an event, which joins the retries if it is not among them yet. */
function countFailure(progress: Progress, seq: number): FailedEvent {
  let event = progress.retries.find((retry) => retry.seq === seq);
  if (!event) {
    event = { seq, failures: 0 };
    progress.retries.push(event);
    progress.cursor = seq;
  }
  event.failures++;
  return event;
}

function recordEventFailure(
  progress: Progress,
  seq: number,
  outcome: Outcome,
  schedule: RetrySchedule,
  now: number,
): void {
  progress.outage = undefined;
  if (progress.replaying[0] === seq) {
    deadLetter(progress, seq);
  } else {
    const event = countFailure(progress, seq);
    event.retryAt = schedule.retryAt(event.failures, outcome, now);
    if (schedule.isUsedUp(event.failures)) afterLastAttempt(progress, event, now);
  }
  const [oldest] = progress.retries;
  const stuck = oldest && progress.retries.length >= MOST_RETRIES && schedule.isUsedUp(oldest.failures);
  progress.suspendedAt = stuck ? (progress.suspendedAt ?? now) : undefined;
}

/** An event is given up only once a later one was accepted. Until then the oldest probes, and one other follows it. */
function afterLastAttempt(progress: Progress, event: FailedEvent, now: number): void {
  if (event.overtaken) {
    if (hasRoomForDeadLetter(progress)) deadLetter(progress, event.seq);
  } else if (event === progress.retries[0]) {
    const followUp = leastTried(progress.retries.slice(1).filter(({ retryAt }) => retryAt === undefined));
    if (followUp) followUp.retryAt = now;
  } else {
    event.retryAt = undefined;
  }
}

function recordOutage(
  progress: Progress,
  seq: number | undefined,
  outcome: Outcome,
  schedule: RetrySchedule,
  now: number,
): void {
  const before = progress.outage;
  const throttled = outcome.retryAfterMs !== undefined;
  if (seq !== undefined && before?.followUpUntil !== undefined && seq !== progress.retries[0]?.seq) {
    const retryAt = Math.max(before.retryAt, now + (outcome.retryAfterMs ?? 0));
    countFailure(progress, seq).retryAt = retryAt;
    progress.outage = { failures: before.failures, retryAt, seq: before.seq, throttled };
    return;
  }

  const failures = (before?.failures ?? 0) + 1;
  const outage = { failures, retryAt: schedule.retryAt(failures, outcome, now), seq, throttled };
  progress.outage = outage;
  if (schedule.isUsedUp(failures) || outcome.blocked) progress.suspendedAt ??= now;
  if (seq === undefined || outcome.concernsEveryEvent) return;

  const isRetry = progress.retries.some((event) => event.seq === seq);
  // While one event is all that has failed, the outage counts its attempts.
  if (progress.retries.length === 0 && !schedule.isUsedUp(failures)) return;
  if (progress.replaying[0] === seq) {
    deadLetter(progress, seq);
    outage.seq = undefined;
    return;
  }
  const event = countFailure(progress, seq);
  event.retryAt = outage.retryAt;
  if (!isRetry && before?.seq === seq) event.failures = failures;
  if (event === progress.retries[0] && schedule.isUsedUp(event.failures))
    progress.outage.followUpUntil = now + FOLLOW_UP_WITHIN_MS;
}
