-- Ends a user's subscription to their notifications, if they have one.
-- Input:  stream, user, subscription (its id)
-- Output: nothing
--#include events/includes/subscriptions.lua

local subscription = loadSubscription(input.stream, input.subscription)
if subscription then
  local follower = loadFollower(input.stream, input.user)
  endLane(loadStream(input.stream), follower, subscription.lane, 'unsubscribed')
  saveFollower(input.stream, follower)
end
return reply({})
