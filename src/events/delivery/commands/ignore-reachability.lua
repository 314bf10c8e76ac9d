-- Drops the news that a follower's reachability has changed, for a kind of stream that has no use for it.
-- Input:  stream
-- Output: nothing
--#include events/includes/reachability.lua

clearTimer(reachabilityTimer(input.stream))
return reply({})
