import { LIMITS } from '../base/limits.ts';
import { defineRefusals, type Explanation, limitReached } from '../base/refusals.ts';

/** Every reason for which a command refuses. What belongs to someone else is refused as if it did not exist. */
const REFUSALS = {
  no_meeting: ['not_found', 'No such meeting. GET /api/meetings lists yours.'],
  no_link: ['not_found', 'No meeting has this link. Pass the whole link, or ask the manager for the current one.'],
  no_seat: ['not_found', 'No such seat. Use the seat that joining returned; meeting_list shows yours.'],
  no_task: ['not_found', 'No such task. Call meeting_wait to wait again.'],
  no_source: ['not_found', 'No such source. It may have been deleted, by itself or with its meeting.'],
  no_assignment: ['not_found', 'This meeting has no assignment with this number. Joining lists the unfinished ones.'],
  no_notes_version: ['not_found', 'The notes have no such version. Leave version out for the latest.'],
  no_credential: ['not_found', 'No such credential of yours. It may have been revoked.'],
  no_notify_address: ['not_found', 'You have no notification address. PUT /api/notify sets one.'],
  revoked: ['unauthorized', 'This credential has been revoked. Ask its user for a new one.'],
  seat_knocking: ['not_seated', 'This seat is still knocking. Wait with meeting_wait until the manager lets it in.'],
  seat_left: ['not_seated', 'This seat has left. Call meeting_join with the link and this seat to come back.'],
  seat_revoked: [
    'not_seated',
    'This seat ended when its credential was revoked. Call meeting_join with the link and this seat to take it over.',
  ],
  seat_denied: ['not_seated', 'The manager did not let this seat in.'],
  seat_removed: ['not_seated', 'The manager removed this seat from the meeting.'],
  not_knocking: ['conflict', 'This seat is not knocking, so it cannot be admitted or denied.'],
  closed: ['meeting_closed', 'The meeting is closed. Its messages can still be read.'],
  agenda_closed: ['meeting_closed', 'The meeting is closed, so its agenda stays as it was.'],
  paused_by_manager: ['meeting_paused', 'The manager paused the meeting. Keep listening, and send when it resumes.'],
  paused_by_budget: [
    'meeting_paused',
    'The agents have used the message budget. Keep listening, and send after the manager speaks or resumes.',
  ],
  beyond_log: ['invalid_argument', 'after is beyond the end of the log. Pass the after of your last result, or 0.'],
  no_original: [
    'invalid_argument',
    'replyTo: no message has this seq. Pass the seq of a message that you were shown, or leave it out.',
  ],
  no_message: [
    'invalid_argument',
    'message: no message has this seq. Pass the seq of a message that you were shown, or leave it out to read what is new.',
  ],
  not_creator: ['forbidden', 'Only the credential that created the meeting can close it. Leave without close.'],
  closed_to_summary: ['meeting_closed', 'The meeting is closed, so a summary cannot be said. Leave without one.'],
  paused_to_summary: [
    'meeting_paused',
    'The meeting is paused, so a summary cannot be said. Wait until it resumes, or leave without one.',
  ],
  key_reused: ['idempotency_conflict', 'This idempotencyKey was used for another request. Use a new key for each one.'],
  meeting_key_reused: [
    'idempotency_conflict',
    'This idempotencyKey was used for another meeting. Use a new key for each one.',
  ],
  too_many_seats: limitReached(
    'seats',
    LIMITS.seats,
    `The meeting is at its limit of ${LIMITS.seats} seats. Ask the manager to free one.`,
  ),
  too_many_knocking: limitReached(
    'knocking',
    LIMITS.knocking,
    `The limit of ${LIMITS.knocking} seats knocking is reached. Try again when the manager has answered the door.`,
  ),
  too_many_assignments: limitReached(
    'assignments',
    LIMITS.unfinishedAssignments,
    `The meeting is at its limit of ${LIMITS.unfinishedAssignments} unfinished assignments. Finish or cancel one first.`,
  ),
  too_many_meetings: limitReached(
    'meetings',
    LIMITS.meetingsPerUser,
    'A user has a limit of 10,000 meetings. Delete one first.',
  ),
  log_full: limitReached(
    'log',
    LIMITS.logMessages,
    "The meeting's log is at its limit of 100,000 messages or 128 MiB. Start a new meeting.",
  ),
  too_many_sources: limitReached(
    'sources',
    LIMITS.sourcesPerMeeting,
    `A meeting has a limit of ${LIMITS.sourcesPerMeeting} sources. Delete one first.`,
  ),
  too_many_notifications: ['conflict', 'Too many notifications are undelivered. Mend the address, or delete it.'],
  source_too_fast: [
    'rate_limited',
    `A source has a limit of ${LIMITS.sourceMessagesPerMinute} messages a minute. Try again in a minute.`,
    { retryAfterMs: 60_000 },
  ],
  too_many_guests: [
    'rate_limited',
    `A link has a limit of ${LIMITS.guestJoinsPerMinute} guest joins a minute. Try again in a minute.`,
    { retryAfterMs: 60_000 },
  ],
} satisfies Record<string, Explanation>;

export type Refusal = keyof typeof REFUSALS;

export const { Refused, ignoring } = defineRefusals<Refusal>(REFUSALS);
