-- Ends a user's subscription to their notifications, if they have one, and drops what it was owed.
-- Input:  stream, user, subscription (its id)
-- Output: nothing
--#include events/includes/subscriptions.lua

local subscription = loadSubscription(input.stream, input.subscription)
if subscription then
  local stream, follower = loadStream(input.stream), loadFollower(input.stream, input.user)
  stream.trimmed = headOf(stream)
  redis.call('UNLINK', STREAM_KEY.log(stream.id), STREAM_KEY.setAside(stream.id))
  saveStream(stream)
  endLane(stream, follower, subscription.lane, 'unsubscribed')
  saveFollower(input.stream, follower)
end
return reply({})
