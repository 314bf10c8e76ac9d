-- Ends a subscription at its owner's request.
-- Input:  stream, follower, owner, id
-- Output: nothing
--#include events/includes/subscriptions.lua

local follower = loadCaller(input)
local subscription = follower and loadSubscription(input.stream, input.id)
if not isLive(subscription) then return refuse('no_subscription') end
endLane(loadStream(input.stream), follower, subscription.lane, 'unsubscribed')
saveFollower(input.stream, follower)
return reply({})
