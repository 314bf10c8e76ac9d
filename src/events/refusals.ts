import { LIMITS } from '../base/limits.ts';
import { defineRefusals, limitReached } from '../base/refusals.ts';

/** Every reason for which one of the engine's commands refuses. */
export const { Refused, ignoring } = defineRefusals({
  no_stream: ['not_found', 'Nothing of yours has this id.'],
  // Callers see the stream's kind's own explanation instead.
  no_access: ['forbidden', 'These events are not yours to follow.'],
  no_subscription: ['not_found', 'No such subscription. It may have expired or ended.', { kind: 'subscription' }],
  beyond_log: ['invalid_argument', 'after is beyond the end of the log. Pass the after of your last result, or 0.'],
  not_replayable: [
    'conflict',
    'This subscription has expired or lost its access, so nothing may be sent to it. Its subscriber can subscribe again from the cursor in "missed".',
  ],
  stream_full: ['unavailable', 'A subscription is owed too many events for more to be stored. Try again shortly.'],
  too_many_actions: ['unavailable', 'Earlier replays and skips are still waiting for a worker. Try again shortly.'],
  too_many_subscriptions: limitReached(
    'subscriptions',
    LIMITS.subscriptionsPerFollower,
    `One listener has a limit of ${LIMITS.subscriptionsPerFollower} subscriptions or streams. End one first.`,
  ),
});
